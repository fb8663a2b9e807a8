import { usePathname } from 'next/navigation';
import { useEffect, useState } from 'react';
import { cn } from '../_lib/cn.ts';
import { formatCompact } from '../_lib/format.ts';
import { useOverview } from '../_lib/session.ts';
import { Link } from '../_ui/link.tsx';
import { PAGES } from './pages.ts';

const SETTLE_MS = 1000;

/** Fetching the other pages takes two dozen requests, which must not hold up the one that is opening. */
function useHasSettled(): boolean {
  const [hasSettled, setSettled] = useState(false);
  useEffect(() => {
    const timer = setTimeout(setSettled, SETTLE_MS, true);
    return () => clearTimeout(timer);
  }, []);
  return hasSettled;
}

/** A column beside the page, or on a phone a bar below it. */
export function Navigation() {
  const path = usePathname();
  const { data } = useOverview();
  const hasSettled = useHasSettled();
  const counts: Record<string, [number | undefined, string]> = {
    '/': [data?.needsPerson, 'need you'],
    '/loops': [data?.loops.running, 'running'],
    '/audit': [data?.audit.unreviewed, 'not reviewed'],
  };
  return (
    <nav
      aria-label="Pages"
      className="flex max-md:fixed max-md:inset-x-0 max-md:bottom-0 max-md:border-t max-md:bg-sunken md:flex-col md:gap-0.5"
    >
      {PAGES.map(({ label, href, detail, icon: Icon }) => {
        const [count, meaning] = counts[href] ?? [];
        return (
          <Link
            key={href}
            href={href}
            prefetch={hasSettled && null}
            aria-current={path === href || path === detail ? 'page' : undefined}
            className="relative flex items-center font-medium text-muted -outline-offset-2 hover:text-ink aria-[current]:bg-hover aria-[current]:text-ink max-md:h-14 max-md:flex-1 max-md:flex-col max-md:justify-center max-md:text-[11px] md:h-8 md:gap-2.5 md:rounded-md md:px-2"
          >
            <Icon className="size-4.5 md:size-4" />
            {label}
            {!!count && (
              <span
                title={`${count} ${meaning}`}
                className={cn(
                  'ms-auto min-w-4.5 rounded-full px-1 text-center text-xs tabular-nums leading-4.5',
                  href === '/'
                    ? 'bg-brand text-on-brand max-md:absolute max-md:start-1/2 max-md:top-1'
                    : 'font-normal max-md:hidden',
                )}
              >
                {formatCompact(count)}
                <span className="sr-only"> {meaning}</span>
              </span>
            )}
          </Link>
        );
      })}
    </nav>
  );
}
