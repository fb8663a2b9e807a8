import { startWait } from '../loops/clock.ts';
import type { Loop } from '../model.ts';
import type { Transaction } from '../transaction.ts';
import type { Attempt } from './model.ts';

/** The clock of a loop that awaits its `runner` or a `retry` has run out. */
export function onRunnerDeadline(tx: Transaction, loop: Loop): void {
  startWait(tx, loop, 'runner', null);
}

export function onLeaseExpired(tx: Transaction, attempt: Attempt): void {
  tx.update('Attempt', attempt, { dueAt: null });
}

export function onDowntime(_tx: Transaction, _gapMs: number, _isRestart: boolean): void {}
