import Database from 'better-sqlite3';
import type { Change } from '../../core/journal.ts';
import type { Rows, TableName } from '../../core/model.ts';
import { Refusal } from '../../core/refusal.ts';
import type { StoredRow } from '../../core/world.ts';
import { LIVE_ROWS } from '../live-rows.ts';
import type { Store } from '../store.ts';
import { applyMigrations, planMigrations } from './migrate.ts';
import { takeOwnership } from './ownership.ts';
import { SqliteTable } from './table.ts';

// Waiting for a lock blocks the thread, so another program's lock must become an error soon.
const LOCK_WAIT_MS = 250;

function openDatabase(file: string): Database.Database {
  const db = new Database(file, { timeout: LOCK_WAIT_MS });
  try {
    const migrations = planMigrations(db);
    db.exec(
      'PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 8000',
    );
    applyMigrations(db, migrations);
    return db;
  } catch (error) {
    db.close();
    throw error;
  }
}

function explainOpening(error: unknown, file: string): unknown {
  if (!(error instanceof Database.SqliteError)) return error;
  const isCorrupt = /CORRUPT|NOTADB/.test(error.code);
  const nextStep = isCorrupt ? ' It was left untouched. Restore a backup, or choose another --data.' : '';
  return new Refusal('unavailable', `Cannot open ${file}: ${error.message}.${nextStep}`);
}

export function openSqliteStore(file: string): Store {
  const ownership = takeOwnership(file);
  let db: Database.Database;
  try {
    db = openDatabase(file);
  } catch (error) {
    ownership.close();
    throw explainOpening(error, file);
  }

  const tables: Partial<Record<TableName, SqliteTable>> = {};
  const tableOf = (name: TableName) => (tables[name] ??= new SqliteTable(db, name));
  const write = db.transaction((changes: readonly Change[]) => {
    for (const { table, row, before } of changes) {
      if (before) tableOf(table).update(row as never, before as never);
      else tableOf(table).insert(row as never);
    }
  });

  return {
    isExclusive: true,
    async loadLive() {
      try {
        return Object.entries(LIVE_ROWS).flatMap(([table, condition]) =>
          tableOf(table as TableName)
            .select(condition)
            .map((row) => ({ table, row }) as unknown as StoredRow),
        );
      } catch (error) {
        throw explainOpening(error, file);
      }
    },
    begin: async () => ({}),
    async find<Name extends TableName>(table: Name, where: Readonly<Record<string, string | number>>) {
      const condition = Object.keys(where).map((column) => `"${column}" = ?`);
      return tableOf(table).select(condition.join(' AND '), Object.values(where))[0] as Rows[Name] | undefined;
    },
    async commit(changes) {
      if (changes.length > 0) write.immediate(changes);
    },
    async rollback() {},
    onNews() {},
    async close() {
      db.close();
      ownership.close();
    },
  };
}
