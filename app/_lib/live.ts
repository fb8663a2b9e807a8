import type { Query } from '@tanstack/react-query';
import { useSubscription } from '@trpc/tanstack-react-query';
import { queryClient, trpc } from './api.ts';

declare module '@tanstack/react-query' {
  interface Register {
    queryMeta: {
      /** The least time between two refreshes. */
      pauseMs?: number;
      /** Refresh it in a hidden tab too. */
      inBackground?: boolean;
    };
  }
}

const FIRST_PAUSE_MS = 25;
const LONGEST_PAUSE_MS = 1000;

/** The queries that are being refreshed, and whether each has gone out of date again since. */
const refreshing = new Map<Query, boolean>();

/** Refreshes at once after a quiet spell, and ever less often while events keep coming. */
async function refresh(query: Query) {
  const isUnderWay = refreshing.has(query);
  refreshing.set(query, true);
  if (isUnderWay) return;
  for (let pause = FIRST_PAUSE_MS; refreshing.get(query); pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
    // An answer that is already on its way may predate the event.
    await query.promise?.catch(() => {});
    refreshing.set(query, false);
    const refetchType = document.hidden && !query.meta?.inBackground ? 'none' : 'active';
    await queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true, refetchType });
    await new Promise((resolve) => setTimeout(resolve, Math.max(pause, query.meta?.pauseMs ?? 0)));
  }
  refreshing.delete(query);
}

const loopIdOf = ({ queryKey }: Query) => (queryKey[1] as { input?: { loopId?: string } } | undefined)?.input?.loopId;

/** Keeps every query up to date with the audit log. Returns whether the connection is lost. */
export function useLiveUpdates(): boolean {
  const feed = useSubscription(
    trpc.feed.subscriptionOptions(undefined, {
      onData({ data: { events, reload } }) {
        const touched = new Set(events.map((event) => event.loopId));
        const isForAll = reload || events.length === 0 || touched.has(null);
        for (const query of queryClient.getQueryCache().getAll()) {
          const loopId = loopIdOf(query);
          if (query.isStatic() || !(isForAll || !loopId || touched.has(loopId) || query.state.error)) continue;
          if (query.isActive()) void refresh(query);
          else query.invalidate();
        }
      },
    }),
  );
  return feed.error !== null;
}
