import { Client } from 'pg';
import { onTestFinished } from 'vitest';
import { runSql } from '../../../server/testing/database.ts';

/** Holds the Meta row as a server in mid-commit does, until the returned function is called or the test ends. */
export async function holdLock(url: string) {
  const client = new Client(url);
  await client.connect();
  onTestFinished(() => client.end());
  await client.query('BEGIN; SELECT FROM "Meta" FOR UPDATE');
  return () => client.query('ROLLBACK');
}

export const lockWaiters = (url: string) =>
  runSql(url, "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'");
