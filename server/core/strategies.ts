import * as z from 'zod';
import type { Sentences } from './events.ts';
import type { Loop } from './model.ts';
import type { Transaction } from './transaction.ts';

export const strategySchema = z.strictObject({ name: z.literal('improve') });
export type Strategy = z.infer<typeof strategySchema>;

export const writerSentences = {} satisfies Sentences;

/** Whether the next action takes slow work, so that the loop must wait for its writer. */
export function needsWriter(_tx: Transaction, _loop: Loop): boolean {
  return false;
}

/** The built-in writer's next action for the iteration about to be issued. */
export function nextAction(_tx: Transaction, loop: Loop): string {
  if (loop.lastCheck?.passed === false) return 'Fix the cause of the first failure above, then run the check again.';
  if (loop.lastReply === null) return 'Look at the present state, then take the most valuable first step.';
  return 'Build on your last reply: take the most valuable step that is still open, and check that it works.';
}
