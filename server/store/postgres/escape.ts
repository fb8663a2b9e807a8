// PostgreSQL cannot hold NUL or half a surrogate pair. Each is stored as this noncharacter and four hex digits.
const MARK = '\ufdd0';

const UNSTORABLE = /[\0\p{Cs}\ufdd0]/gu;
// An escaped backslash is matched too, so that what follows it is not taken for an escape.
const UNSTORABLE_IN_JSON = /\\\\|\\u(0000|d[89a-f]..)|\ufdd0/g;
const MARKED = /\ufdd0([\da-f]{4})/g;

export const escapeText = (text: string): string =>
  text.replace(UNSTORABLE, (unit) => MARK + unit.charCodeAt(0).toString(16).padStart(4, '0'));

export const unescapeText = (stored: string): string =>
  stored.replace(MARKED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));

/** JSON in which every string is escaped as `escapeText` does it. */
export const toStoredJson = (value: unknown): string =>
  JSON.stringify(value).replace(UNSTORABLE_IN_JSON, (match, hex?: string) => (hex ? MARK + hex : escapeText(match)));

export const unescapeJson = (stored: string): string => stored.replace(MARKED, '\\u$1');
