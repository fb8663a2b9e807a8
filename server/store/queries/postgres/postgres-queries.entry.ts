import { createQueries } from '../registry.ts';
import { serveWorker } from '../sqlite/lazy-worker.ts';
import { postgresClient } from './client.ts';
import { postgresDialect } from './dialect.ts';

serveWorker((url) => {
  const db = postgresClient(url);
  return { ...createQueries({ db, dialect: postgresDialect(db) }), close: () => db.$disconnect() };
});
