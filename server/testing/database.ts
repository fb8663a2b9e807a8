import { randomUUID } from 'node:crypto';
import { inject, onTestFinished } from 'vitest';

const postgresUrl: string | undefined = inject('postgresUrl');

/** True under `npm run test:postgres`. */
export const onPostgres = postgresUrl !== undefined;

/** Runs one statement on a connection of its own, and returns the rows. */
export async function runSql(url: string, sql: string, values: unknown[] = []) {
  const { Client } = await import('pg');
  const client = new Client(url);
  await client.connect();
  try {
    return (await client.query(sql, values)).rows;
  } finally {
    await client.end();
  }
}

/** The URL of an empty PostgreSQL database, which is dropped with the test. */
export async function emptyDatabase(options = ''): Promise<string> {
  const name = `test_${randomUUID().slice(0, 8)}`;
  await runSql(postgresUrl, `CREATE DATABASE ${name} ${options}`);
  onTestFinished(() => runSql(postgresUrl, `DROP DATABASE ${name} WITH (FORCE)`));
  return new URL(name, postgresUrl).href;
}

/** The settings that give a test a database of its own. */
export async function testDatabase(): Promise<Record<string, string>> {
  return onPostgres ? { ACKLOOP_DATABASE_URL: await emptyDatabase() } : {};
}
