import { queryOptions, useQuery } from '@tanstack/react-query';
import { api, trpc } from './api.ts';
import { setServerTime } from './clock.ts';

export const sessionQuery = queryOptions({
  queryKey: ['session'],
  staleTime: 'static',
  async queryFn() {
    const { now, ...session } = await api.session.status.query();
    setServerTime(now);
    return session;
  },
});

/** How `ackloop` is typed on the server's machine, which from a clone is a longer command. */
export const useOwnCommand = () => useQuery(sessionQuery).data?.server?.command ?? 'ackloop';

export const useOverview = () =>
  useQuery(trpc.overview.queryOptions(undefined, { meta: { pauseMs: 250, inBackground: true } }));
