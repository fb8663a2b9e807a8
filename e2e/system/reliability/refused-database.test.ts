import { hash } from 'node:crypto';
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { loopWith } from '../../../server/testing/scripted-loop.ts';
import { temporaryFolder } from '../../../server/testing/test-server.ts';
import { ackloop, launchServer } from '../../support/server.ts';
import { databaseIn, withDatabase } from './support.ts';

const crashed = mkdtempSync(join(tmpdir(), 'ackloop-'));
afterAll(() => rmSync(crashed, { recursive: true }));

// A finished loop in the database itself, and an unfinished one in the WAL that a crash has left.
beforeAll(async () => {
  const server = await launchServer({ dataDir: crashed });
  const loopId = await loopWith(server.operator, 'old', ...Array(20).fill('quince '.repeat(200)));
  await server.operator.call('stop_loop', { loopId });
  await server.kill('SIGTERM');
  await server.restart();
  await loopWith(server.operator, 'new');
  await server.kill('SIGKILL');
});

function overwritePage(file, holding) {
  const bytes = readFileSync(file);
  const start = Math.floor(bytes.indexOf(holding) / 4096) * 4096;
  writeFileSync(file, bytes.fill('x', start, start + 4096));
}

const run = (sql) => (file) => withDatabase(file, (db) => db.exec(sql));
const withoutWal = (damage) => (file) => {
  run('PRAGMA wal_checkpoint')(file);
  damage(file);
};

test.each([
  ['a broken header', withoutWal((file) => overwritePage(file, 'SQLite format')), /not a database.*ackloop restore/],
  ['its end cut off', withoutWal((file) => truncateSync(file, 50_000)), /malformed.*ackloop restore/],
  [
    'a broken page of old replies',
    (file) => overwritePage(file, 'quince quince '.repeat(50)),
    /malformed.*ackloop restore/,
  ],
  [
    'a broken row of a running loop',
    run("UPDATE Loop SET digest = '{'"),
    /Loop loop_2_\d+ holds broken JSON.*ackloop restore/,
  ],
  [
    'a newer format',
    run("INSERT INTO _prisma_migrations (id, checksum, migration_name) VALUES ('1', '', '29990101_later')"),
    /newer Ackloop.*Upgrade/,
  ],
  ["another program's tables", run('ALTER TABLE _prisma_migrations RENAME TO recipes'), /another program/],
])('a database with %s is refused in one line, and left untouched', async (_, damage, message) => {
  const dataDir = temporaryFolder();
  cpSync(crashed, dataDir, { recursive: true });
  const file = databaseIn(dataDir);
  damage(file);
  const contents = () =>
    [file, `${file}-wal`].map((name) => hash('sha256', existsSync(name) ? readFileSync(name) : ''));
  const before = contents();
  const { exitCode, stderr } = await ackloop(['serve', '--port', '0', '--data', dataDir], { timeout: 30_000 });
  expect(stderr.split('\n')).toEqual([expect.stringMatching(message)]);
  expect(stderr).toContain('left untouched');
  expect(exitCode).toBe(1);
  expect(contents()).toEqual(before);
});
