import Database from 'better-sqlite3';
import { Refusal } from '../../core/refusal.ts';

/** Makes this process the database's one server. The system frees the lock however the process ends. */
export function takeOwnership(databaseFile: string): { close(): void } {
  const lock = new Database(`${databaseFile}.lock`, { timeout: 0 });
  try {
    return lock.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
  } catch (error) {
    lock.close();
    if (!(error instanceof Database.SqliteError && error.code === 'SQLITE_BUSY')) throw error;
    throw new Refusal(
      'conflict',
      `Another Ackloop server is using ${databaseFile}. Shut it down, or choose another --data.`,
    );
  }
}
