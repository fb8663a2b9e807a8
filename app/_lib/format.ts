import prettyMs from 'pretty-ms';

const plain = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact' });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export const formatCount = (count: number) => plain.format(count);
export const formatCompact = (count: number) => compact.format(count);
export const formatExact = (at: number) => exact.format(at);
export const plural = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
export const formatDuration = (ms: number) => prettyMs(ms, { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });

export function formatCost(usd: number | null) {
  if (usd === null) return 'Unknown';
  return `$${usd > 0 && usd < 0.01 ? usd.toPrecision(2) : usd.toFixed(2)}`;
}

export const formatAgo = (ms: number) => (ms < 5000 ? 'just now' : `${prettyMs(ms, { compact: true })} ago`);

/** `timed_out` as “Timed out”. */
export const humanize = (name: string) => name.replace(/[_.]/g, ' ').replace(/^./, (first) => first.toUpperCase());
