import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createClient } from '../../../server/cli/client.ts';
import { activate, loopOf } from '../../../server/testing/loops.ts';
import { loopWith } from '../../../server/testing/scripted-loop.ts';
import { temporaryFolder } from '../../../server/testing/test-server.ts';
import { Load } from './load.ts';
import { builtServer, databaseIn } from './support.ts';

const failure = (words, exitCode = 1) => ({ exitCode, stdout: '', stderr: expect.stringContaining(words) });

test('a backup taken under load holds all that was answered before it, and runs on in a new directory', async () => {
  const server = await builtServer();
  const agent = await server.agent('a');
  const { loopId } = await activate(agent, 'actloop keep me');
  const load = await Load.on(agent, 3);
  onTestFinished(() => load.stop());
  await load.start().turns(3);
  const told = load.told;
  const file = join(temporaryFolder(), "Jo's backups", 'monday.db');
  const { stdout } = await server.cli(['backup', file, '--json']);
  await load.stop();
  expect(load.failures).toEqual([]);
  expect(JSON.parse(stdout)).toMatchObject({ file, loops: 4, bytes: statSync(file).size });
  expect(statSync(file).mode & 0o777).toBe(0o600);

  const dataDir = join(temporaryFolder(), 'new');
  expect((await server.cli(['restore', file, '--data', dataDir])).stdout).toContain('Restored 4 loops');
  const restored = await builtServer({ dataDir });
  load.checkStore(databaseIn(dataDir), told);
  const sameAgent = createClient({ url: restored.url, token: agent.token });
  const answer = await loopOf(sameAgent, loopId).ack({ iteration: 1 });
  expect(answer).toMatchObject({ outcome: 'accepted', loop: { topic: 'keep me' } });
});

test('a restore over a crashed database goes back in time, and keeps what it replaces', async () => {
  const server = await builtServer();
  const file = join(temporaryFolder(), 'monday.db');
  const loop = loopOf(server.operator, await loopWith(server.operator, 'tidy up', 'quince'));
  await server.cli(['backup', file]);
  await loop.ack({ iteration: 2, agentResponse: 'medlar' });
  const found = async (search) => (await server.operator.trpc.audit.query({ search })).lines.length > 0;
  expect(await found('medlar')).toBe(true);
  expect(await server.cli(['restore', file])).toMatchObject(failure('Shut it down'));
  await server.kill('SIGKILL');

  const { replaced } = JSON.parse((await server.cli(['restore', file, '--json'])).stdout);
  await server.restart();
  expect(await loop.status()).toMatchObject({ iteration: 2 });
  expect([await found('quince'), await found('medlar')]).toEqual([true, false]);

  await server.kill('SIGTERM');
  await server.cli(['restore', replaced]);
  await server.restart();
  expect(await loop.status()).toMatchObject({ iteration: 3 });
});

test('a backup replaces no file unasked, and never the database', async () => {
  const { cli, dataDir } = await builtServer();
  const file = join(temporaryFolder(), 'notes.txt');
  writeFileSync(file, 'mine');
  expect(await cli(['backup', file])).toMatchObject(failure('--force'));
  expect(readFileSync(file, 'utf8')).toBe('mine');
  expect(await cli(['backup', databaseIn(dataDir), '--force'])).toMatchObject(failure('the database itself', 2));
  expect(await cli(['backup', dataDir])).toMatchObject(failure('not a file', 2));
  expect(await cli(['backup', `${file}.db`, '--data', temporaryFolder()])).toMatchObject(failure('no database'));
  expect(await cli(['backup', file, '--force'])).toMatchObject({ exitCode: 0 });
});

test('a damaged database makes no backup, and a damaged backup replaces no database', async () => {
  const server = await builtServer();
  await loopWith(server.operator, 'tidy up', ...Array(20).fill('quince '.repeat(200)));
  await server.kill('SIGTERM');
  const whole = readFileSync(databaseIn(server.dataDir));
  const damaged = temporaryFolder();
  const page = Math.floor(whole.indexOf('quince '.repeat(100)) / 4096) * 4096;
  for (const contents of [Buffer.from(whole).fill('x', page, page + 4096), 'not a database', '']) {
    writeFileSync(databaseIn(damaged), contents);
    const folder = temporaryFolder();
    expect(await server.cli(['backup', join(folder, 'b.db'), '--data', damaged])).toMatchObject(failure('Cannot copy'));
    expect(readdirSync(folder)).toEqual([]);
    expect(await server.cli(['restore', databaseIn(damaged)])).toMatchObject(failure('Cannot copy'));
    expect(readFileSync(databaseIn(server.dataDir)).equals(whole)).toBe(true);
  }
});

test("for PostgreSQL, both commands name that database's own tool", async () => {
  const { cli, dataDir, url } = await builtServer();
  const file = join(dataDir, 'monday.db');
  const env = { ACKLOOP_DATABASE_URL: 'postgres://me:quince@localhost/ackloop' };
  const { stderr } = await cli(['backup', file], { env });
  expect(stderr).toContain('pg_dump');
  expect(stderr).not.toContain('quince');
  expect(await cli(['restore', file], { env })).toMatchObject(failure('pg_restore'));
  expect(await cli(['backup', file], { env: { ACKLOOP_URL: url } })).toMatchObject(failure("server's machine", 2));
  expect(existsSync(file)).toBe(false);
});
