/** Numbers from 0 up to 1 that depend on the seed alone. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

const COMMON = `the to and a of in is test that for with now it fixed added on tests passes error function file still
config not removed type build check connection timeout cache parser request module flaky migration`.split(/\s+/);
const SYLLABLES = 'con de re in pro ex com per ta ble ver ment sion al ter ing ly fi ca tor mo du le sta'.split(' ');
const VOCABULARY = 30_000;

/** Returns a writer of texts whose words, like those of real ones, are a few common and very many rare. */
export function prose(random: () => number): (length: number) => string {
  const pick = (from: readonly string[], position = random()) => from[Math.floor(position * from.length)];
  const madeUp = () => Array.from({ length: 2 + Math.floor(random() * 3) }, () => pick(SYLLABLES)).join('');
  const words = [...COMMON, ...Array.from({ length: VOCABULARY }, madeUp)];
  const word = () => words[Math.floor(words.length ** random()) - 1];
  const sentences = Array.from({ length: 50_000 }, () => `${Array.from({ length: 12 }, word).join(' ')}.`);

  return (length) => {
    // Every text has a word of its own, as a commit hash would be.
    let text = Math.floor(random() * 2 ** 31)
      .toString(16)
      .padStart(8, '0');
    while (text.length < length) text += ` ${pick(sentences)}`;
    return text.slice(0, length);
  };
}
