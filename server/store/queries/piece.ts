/** A slice with no half characters at its ends. It is a copy, since a slice would keep the whole text alive. */
export const pieceOf = (text: string, start: number, end: number): string =>
  structuredClone(text.slice(start, end).replace(/^\p{Cs}|\p{Cs}$/gu, ''));
