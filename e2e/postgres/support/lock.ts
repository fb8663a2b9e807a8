import { Client } from 'pg';
import { onTestFinished } from 'vitest';

/** Holds the Meta row as a server in mid-commit does, until the returned function is called or the test ends. */
export async function holdLock(url: string) {
  const client = new Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query('BEGIN; SELECT FROM "Meta" FOR UPDATE');
  return () => client.query('ROLLBACK');
}
