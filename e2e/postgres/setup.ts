import { startPostgres } from './support/postgres.ts';

/** One PostgreSQL for the whole run, in which each test gets a database. Tests of durability start their own. */
export default async function setUp({ provide }) {
  const postgres = await startPostgres({ fsync: 'off' });
  provide('postgresUrl', postgres.url);
  return postgres.dispose;
}
