import { hash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Refusal } from '../core/refusal.ts';

export interface Migration {
  readonly name: string;
  readonly sql: string;
  readonly checksum: string;
}

/** The migrations in `folder` that are still to be applied. Refuses a database that a later version has migrated. */
export function missingMigrations(folder: string, applied: readonly string[]): Migration[] {
  const names = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort();
  const unknown = applied.find((name) => !names.includes(name));
  if (unknown) {
    const message = `The database was written by a newer Ackloop (migration ${unknown}) and was left untouched. Upgrade Ackloop.`;
    throw new Refusal('conflict', message);
  }
  return names
    .filter((name) => !applied.includes(name))
    .map((name) => {
      const sql = readFileSync(join(folder, name, 'migration.sql'), 'utf8');
      return { name, sql, checksum: hash('sha256', sql) };
    });
}
