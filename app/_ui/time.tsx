import { useClock } from '../_lib/clock.ts';
import { formatAgo, formatDuration, formatExact } from '../_lib/format.ts';

function Time({ at, children }: { at: number; children: string }) {
  return (
    <time dateTime={new Date(at).toISOString()} title={formatExact(at)} className="whitespace-nowrap tabular-nums">
      {children}
    </time>
  );
}

export function Ago({ at }: { at: number }) {
  return <Time at={at}>{useClock((now) => formatAgo(now - at))}</Time>;
}

/** Reads “in 25s”, then “now”. */
export function Countdown({ to }: { to: number }) {
  const text = useClock((now) => (to > now ? `in ${formatDuration(Math.ceil((to - now) / 1000) * 1000)}` : 'now'));
  return <Time at={to}>{text}</Time>;
}
