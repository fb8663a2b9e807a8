import { enforceSize } from '../limits.ts';
import type { Context, Json, Loop } from '../model.ts';
import type { Transaction } from '../transaction.ts';

export function saveContext(tx: Transaction, loop: Loop, key: string, value: Json): Context['values'] {
  const context = tx.find('Context', loop.id);
  const values = { ...context?.values, [key]: value };
  enforceSize('saved context', JSON.stringify(values));
  if (context) tx.update('Context', context, { values });
  else tx.insert('Context', { id: loop.id, version: tx.revision, values });
  tx.recordOn(loop, 'loop.context_saved', { data: { key } });
  return values;
}
