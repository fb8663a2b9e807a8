import { hashSecret } from '../core/tokens.ts';
import { savedOperatorToken } from '../data-directory.ts';
import type { Settings } from '../settings.ts';
import { openSqliteQueries, type Queries } from './queries/index.ts';
import { openSqliteStore } from './sqlite/sqlite-store.ts';
import type { Store } from './store.ts';

/** `injectedNow` stands in for the database's own clock, in tests. */
export async function openStore(
  settings: Settings,
  _injectedNow?: () => number,
): Promise<{ store: Store; queries: Queries; operatorHash: string }> {
  const store = openSqliteStore(settings.databaseFile);
  const operatorHash = hashSecret(settings.operatorToken ?? savedOperatorToken(settings.dataDir));
  return { store, queries: openSqliteQueries(settings.databaseFile), operatorHash };
}
