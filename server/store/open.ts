import type { Settings } from '../settings.ts';
import { openSqliteQueries, type Queries } from './queries/index.ts';
import { openSqliteStore } from './sqlite/sqlite-store.ts';
import type { Store } from './store.ts';

/** `injectedNow` stands in for the database's own clock, in tests. */
export async function openStore(
  settings: Settings,
  _injectedNow?: () => number,
): Promise<{ store: Store; queries: Queries }> {
  return { store: openSqliteStore(settings.databaseFile), queries: openSqliteQueries(settings.databaseFile) };
}
