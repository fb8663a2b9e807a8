// PostgreSQL's own parser depends on the database's locale, and keeps no positions far into a long text.
// So words are found here, the index holds only which of them an event has, and the text has the last word.
import type { Term } from '../search.ts';

/** In characters. With this cut, all words of the longest reply fit in a tsvector. */
const LEXEME = /^.{0,16}/u;
const MAX_VECTOR_BYTES = 1_040_000;

/** In lower case and without accents. */
function wordsOf(text: string): string[] {
  const folded = text
    .toLowerCase()
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .replaceAll('ς', 'σ')
    .normalize();
  return folded.match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
}

const lexemeOf = (word: string) => LEXEME.exec(word)?.[0];
const phraseOf = ({ words }: Term) => wordsOf(words.join(' '));

export function vectorOf(text: string): string {
  const lexemes = [...new Set(wordsOf(text).map(lexemeOf))];
  return Buffer.from(lexemes.join(' ')).toString('utf8', 0, MAX_VECTOR_BYTES);
}

/** Matches the vector of every text that has the terms, and of a few others. */
export function queryOf(terms: readonly Term[]): string {
  const parts = terms.flatMap((term) => {
    const lexemes = phraseOf(term).map(lexemeOf).join(' & ');
    return lexemes ? lexemes + (term.prefix ? ':*' : '') : [];
  });
  return parts.join(' & ');
}

export function hasTerms(text: string, terms: readonly Term[]): boolean {
  const words = ` ${wordsOf(text).join(' ')} `;
  return terms.every((term) => words.includes(` ${phraseOf(term).join(' ')}${term.prefix ? '' : ' '}`));
}
