import type { Sentences } from './events.ts';
import type { Loop } from './model.ts';
import type { Transaction } from './transaction.ts';

/** Which conversation the stop hook has bound to a loop. */
export interface BridgeState {
  readonly marker: string | null;
}

/** Called when an agent starts a loop or asks for it by id. What it returns goes into the tool's result. */
export function offerMarker(_tx: Transaction, loop: Loop): string | undefined {
  return loop.bridge?.marker ?? undefined;
}

export const bridgeSentences = {} satisfies Sentences;
