import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import Database from 'better-sqlite3';
import { Refusal } from '../../core/refusal.ts';
import { planMigrations } from './migrate.ts';
import { takeOwnership } from './ownership.ts';

export interface Contents {
  readonly loops: number;
  readonly events: number;
  readonly bytes: number;
}

function withDatabase<Result>(file: string, use: (db: Database.Database) => Result): Result {
  const db = new Database(file, { readonly: true });
  try {
    return use(db);
  } finally {
    db.close();
  }
}

function checkWhole(db: Database.Database): Contents {
  const verdict = db.pragma('integrity_check(1)', { simple: true });
  if (verdict !== 'ok') throw new Error(`the database is damaged (${verdict})`);
  const counts = db
    .prepare('SELECT (SELECT count(*) FROM Loop) AS loops, (SELECT count(*) FROM Event) AS events')
    .get();
  return { ...(counts as Omit<Contents, 'bytes'>), bytes: statSync(db.name).size };
}

/**
 * Copies one moment of a database without holding up its writer. The copy gets its name only once it is
 * checked and on disk, right after `makeRoom`, so a failure leaves nothing that could pass for a backup.
 */
function copyDatabase(source: string, target: string, makeRoom = () => {}): Contents {
  if (!existsSync(source)) throw new Refusal('not_found', `There is no database at ${source}.`);
  const partial = `${target}.${process.pid}.partial`;
  try {
    mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    writeFileSync(partial, '', { mode: 0o600 });
    withDatabase(source, (db) => {
      if (db.pragma('page_count', { simple: true }) === 0) throw new Error('it is empty');
      planMigrations(db);
      db.exec('PRAGMA synchronous = FULL; PRAGMA fullfsync = ON').prepare('VACUUM INTO ?').run(partial);
    });
    const contents = withDatabase(partial, checkWhole);
    makeRoom();
    renameSync(partial, target);
    return contents;
  } catch (error) {
    if (existsSync(partial)) rmSync(partial);
    if (error instanceof Refusal) throw error;
    throw new Refusal('unavailable', `Cannot copy ${source} to ${target}: ${(error as Error).message}.`);
  }
}

const identityOf = (file: string) => {
  const stats = statSync(file, { throwIfNoEntry: false });
  return stats && `${stats.dev} ${stats.ino}`;
};

export function backUp(databaseFile: string, backupFile: string): Contents {
  const identity = identityOf(backupFile);
  if (identity && ['', '-wal', '-shm', '.lock'].some((suffix) => identityOf(databaseFile + suffix) === identity)) {
    throw new Refusal('invalid_input', `${backupFile} is part of the database itself. Name another file.`);
  }
  return copyDatabase(databaseFile, backupFile);
}

/** Puts a backup in the database's place, and keeps what was there as `replaced`. */
export function restore(backupFile: string, databaseFile: string): Contents & { replaced: string | null } {
  mkdirSync(dirname(databaseFile), { recursive: true, mode: 0o700 });
  const ownership = takeOwnership(databaseFile);
  const aside = `${databaseFile}.replaced-${Date.now()}`;
  try {
    const contents = copyDatabase(backupFile, databaseFile, () => {
      // The old database's log would be applied to the new one, and ruin it.
      for (const suffix of ['', '-wal', '-shm']) {
        if (existsSync(databaseFile + suffix)) renameSync(databaseFile + suffix, aside + suffix);
      }
    });
    return { ...contents, replaced: existsSync(aside) ? aside : null };
  } finally {
    ownership.close();
  }
}
