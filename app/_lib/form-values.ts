import parseDuration from 'parse-duration';

const UNIT = '(ms|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?)';
const DURATION = new RegExp(`^(0|(\\d+(\\.\\d+)?\\s*${UNIT}\\s*)+)$`, 'i');

/** Reads a form. An empty field is undefined; a malformed one throws an error that names it, and is never “no limit”. */
export function formValues(form: HTMLFormElement) {
  const data = new FormData(form);
  const raw = (name: string) => String(data.get(name) ?? '');
  const text = (name: string) => raw(name).trim() || undefined;

  function parsed(name: string, pattern: RegExp, parse: (typed: string) => number, expected: string) {
    const typed = text(name);
    if (typed === undefined) return undefined;
    if (pattern.test(typed)) return parse(typed);
    const input = form.elements.namedItem(name) as HTMLInputElement;
    input.focus();
    throw new Error(`${input.labels?.[0]?.textContent}: “${typed}” is not ${expected}.`);
  }

  return {
    raw,
    text,
    has: (name: string) => form.elements.namedItem(name) !== null,
    flag: (name: string) => data.has(name),
    list: (name: string) => data.getAll(name).map(String),
    /** What was typed, split into its parts. */
    parts: (name: string, separator: RegExp) =>
      raw(name)
        .split(separator)
        .map((part) => part.trim())
        .filter(Boolean),
    count: (name: string) =>
      parsed(name, /^(\d+|\d{1,3}(,\d{3})+)$/, (typed) => Number(typed.replaceAll(',', '')), 'a whole number'),
    dollars: (name: string) =>
      parsed(name, /^\$?(\d+\.?\d*|\.\d+)$/, (typed) => Number(typed.replace('$', '')), 'an amount such as 2.50'),
    duration: (name: string) =>
      parsed(
        name,
        DURATION,
        (typed) => Math.round(Number(parseDuration(typed))),
        'a duration such as 30s, 5m or 1h 30m',
      ),
  };
}

export type FormValues = ReturnType<typeof formValues>;
