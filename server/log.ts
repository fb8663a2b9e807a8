import { pino } from 'pino';

/** JSON lines on stderr, which leaves stdout to what the user asked for. */
export const log = pino(
  { base: null, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
  process.stderr,
);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
