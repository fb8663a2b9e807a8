import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { temporaryFolder } from '../../testing/test-server.ts';
import { openDatabase } from './database.ts';

test('a database whose very first write was cut off opens as a new one', () => {
  const [writing, crashed] = ['writing.db', 'crashed.db'].map((name) => join(temporaryFolder(), name));
  const db = new Database(writing);
  db.exec('PRAGMA cache_size = 1; BEGIN; CREATE TABLE half (x); INSERT INTO half VALUES (zeroblob(1000000))');
  for (const suffix of ['', '-journal']) copyFileSync(writing + suffix, crashed + suffix);
  db.close();

  const opened = openDatabase(crashed);
  expect(opened.prepare('SELECT loops FROM Meta').pluck().all()).toEqual([0]);
  opened.close();
});
