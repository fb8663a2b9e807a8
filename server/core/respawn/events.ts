import type { Sentences } from '../events.ts';

export const respawnSentences = {} satisfies Sentences;
