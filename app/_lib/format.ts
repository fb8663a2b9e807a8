import prettyMs from 'pretty-ms';

const plain = new Intl.NumberFormat('en');
const compact = new Intl.NumberFormat('en', { notation: 'compact' });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });

export const formatCount = (count: number) => plain.format(count);
export const formatCompact = (count: number) => compact.format(count);
export const formatExact = (at: number) => exact.format(at);
export const plural = (count: number, noun: string) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
export const formatDuration = (ms: number) =>
  ms === 0 ? '0s' : prettyMs(ms, { unitCount: 2, secondsDecimalDigits: ms < 10_000 ? 1 : 0 });

export const formatSpan = (from: string, to: string) => formatDuration(Date.parse(to) - Date.parse(from));

export function formatCost(usd: number | null) {
  if (usd === null) return 'Unknown';
  return `$${usd > 0 && usd < 0.01 ? usd.toPrecision(2) : usd.toFixed(2)}`;
}

export const formatAgo = (ms: number) => (ms < 5000 ? 'just now' : `${prettyMs(ms, { compact: true })} ago`);

/** The whole duration, as a form field takes it back. */
export const formatSetting = (ms?: number | null) =>
  typeof ms === 'number' ? prettyMs(ms, { separateMilliseconds: true }) : '';

export const capitalize = (text: string) => text.replace(/^./, (first) => first.toUpperCase());

/** `timed_out` as “Timed out”. */
export const humanize = (name: string) => capitalize(name.replace(/[_.]/g, ' '));
