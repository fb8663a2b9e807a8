import { join } from 'node:path';
import Database from 'better-sqlite3';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { emptyDatabase, runSql } from '../../server/testing/database.ts';
import { loopWith } from '../../server/testing/scripted-loop.ts';
import { temporaryFolder } from '../../server/testing/test-server.ts';
import { ackloop, launchServer } from '../support/server.ts';
import { closedPort } from './support/ports.ts';
import { postgresProgram } from './support/postgres.ts';
import { ack, repliesOf, serverOn } from './support/servers.ts';

/** A server on SQLite, which goes by `env` as it is at each start. */
async function sqliteServer(env = {}) {
  const server = await launchServer({ env });
  onTestFinished(server.dispose);
  return server;
}

test('a store moves over whole, and its loops and tokens go on', async () => {
  const env = {};
  const server = await sqliteServer(env);
  const ann = await server.agent('ann');
  const replies = ['a\0b', 'x'.repeat(1 << 20), ...Array.from({ length: 120 }, (_, index) => `reply ${index}`)];
  const loopId = await loopWith(ann, 'work', ...replies);
  await ann.call('save_loop_context', { loopId, key: 'half', value: '\ud800' });
  await ann.call('request_acknowledgment', { policy: 'approval', message: 'May I?' });
  const run = ['run', 'tidy', '--cwd', temporaryFolder(), '--check', 'true', '--max-iterations', '1', '--json'];
  const respawn = JSON.parse((await server.cli([...run, '--detach', '--', 'cat'])).stdout).loop.loopId;
  const respawnStatus = async () => (await server.operator.call('get_loop_status', { loopId: respawn })).loop;
  await expect.poll(respawnStatus).toMatchObject({ status: 'exhausted' });
  const audit = async () => (await server.cli(['audit', '--format', 'jsonl'])).stdout;
  const auditBefore = await audit();

  const url = await emptyDatabase();
  expect((await server.cli(['copy-to', url])).stderr).toContain('Another Ackloop server is using');
  await server.kill();
  const copy = await server.cli(['copy-to', url]);
  expect(copy).toMatchObject({
    exitCode: 0,
    stdout: expect.stringMatching(/read back the same \(loops: 2, replies: 123/),
  });
  expect(copy.stdout).not.toContain(new URL(url).password);
  expect((await server.cli(['copy-to', url])).stderr).toContain('has already used');

  Object.assign(env, { ACKLOOP_DATABASE_URL: url });
  await server.restart();
  expect((await audit()).startsWith(auditBefore)).toBe(true);
  expect(await ack(ann, loopId, replies.length + 1, 'moved')).toMatchObject({ outcome: 'accepted' });
  expect(await runSql(url, `SELECT FROM "Reply" WHERE text = 'moved'`)).toHaveLength(1);
  await server.cli(['resume', respawn, '--max-iterations', '2']);
  await expect.poll(respawnStatus).toMatchObject({ status: 'exhausted', iteration: 2 });
});

test('a row that cannot be copied leaves the database empty', async () => {
  const server = await sqliteServer();
  await loopWith(server.operator, 'work', 'reply');
  await server.kill('SIGTERM');
  // SQLite keeps whatever it is given, where PostgreSQL would make a text of this.
  new Database(join(server.dataDir, 'ackloop.db')).exec("UPDATE Reply SET text = x'00'").close();
  const url = await emptyDatabase();
  expect(await server.cli(['copy-to', url])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('Reply 1 did not read back as it was'),
  });
  expect(await runSql(url, "SELECT FROM pg_tables WHERE schemaname = 'public'")).toEqual([]);
});

test('a missing store, a missing URL and an unreachable database each say so', async () => {
  const url = `postgres://me:secret@127.0.0.1:${await closedPort()}/loops`;
  expect((await ackloop(['copy-to', url, '--data', temporaryFolder()])).stderr).toContain('There is no store at');
  const server = await sqliteServer();
  await server.kill('SIGTERM');
  expect(await server.cli(['copy-to'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('Give the') });
  expect(await server.cli(['copy-to', url])).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('ECONNREFUSED'),
  });
});

test('pg_dump and pg_restore bring a store back', async () => {
  const url = await emptyDatabase();
  const t = await serverOn(url);
  const loopId = await loopWith(t.operator, 'work', 'saved');
  const file = join(temporaryFolder(), 'backup');
  await execa(postgresProgram('pg_dump'), ['--format=custom', `--file=${file}`, url]);
  await ack(t.operator, loopId, 2, 'not saved');
  await t.stop();
  await execa(postgresProgram('pg_restore'), ['--clean', '--if-exists', `--dbname=${url}`, file]);
  await t.restart();
  await ack(t.operator, loopId, 2, 'afresh');
  expect(await repliesOf(t.operator, loopId)).toEqual([['saved'], ['afresh'], []]);
});
