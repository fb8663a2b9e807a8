import { once } from 'node:events';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../../testing/test-server.ts';
import { openSqliteStore } from '../../sqlite/sqlite-store.ts';
import { openSqliteQueries } from './open.ts';

test('a thread that dies fails its calls and is replaced, until the queries are closed', async () => {
  const file = join(temporaryFolder(), 'store.db');
  const store = openSqliteStore(file);
  const queries = openSqliteQueries(file);

  const started = once(process, 'worker');
  const doomed = expect(queries.lastEventId()).rejects.toThrow('The queries thread ended');
  const [worker] = await started;
  await worker.terminate();
  await doomed;
  expect(await queries.lastEventId()).toBe(0);

  await queries.close();
  await expect(queries.lastEventId()).rejects.toThrow('closed');
  await store.close();
});
