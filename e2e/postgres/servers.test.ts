// What one server does, the others know.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createClient } from '../../server/cli/client.ts';
import { emptyDatabase, runSql } from '../../server/testing/database.ts';
import { addEvents, loopWith } from '../../server/testing/scripted-loop.ts';
import { testServer } from '../../server/testing/test-server.ts';
import { followFeed } from '../support/feed.ts';
import { launchServer } from '../support/server.ts';
import { holdLock } from './support/lock.ts';
import { ack, repliesOf, serverOn, twoServers } from './support/servers.ts';

const via = (t, { token }) => createClient({ url: t.url, token });

test('a token works at once on another server, and its revocation does too', async () => {
  const { a, b } = await twoServers();
  const ann = via(b, await a.agent('ann'));
  expect(await ann.call('check_agent_status', {})).toMatchObject({ status: 'available' });
  await a.operator.trpc.agents.revokeTokens.mutate({ name: 'ann' });
  await expect(ann.call('check_agent_status', {})).rejects.toMatchObject({ code: 'unauthorized' });
});

test("with no setting, the first server's token and sign-in links work on the second", async () => {
  const env = { ACKLOOP_DATABASE_URL: await emptyDatabase() };
  const a = await launchServer({ env });
  onTestFinished(a.dispose);
  const b = await launchServer({ env: { ...env, ACKLOOP_OPERATOR_TOKEN: '' } });
  onTestFinished(b.dispose);
  expect(existsSync(join(b.dataDir, 'operator-token'))).toBe(false);
  expect(await via(b, a.operator).trpc.session.status.query()).toMatchObject({ signedIn: true });
  expect((await b.cli(['ls'])).exitCode).toBe(0);

  const signIn = (server) => fetch(a.signInLink.replace(a.url, server.url), { redirect: 'manual' });
  const [, session] = /=([^;]+)/.exec((await signIn(b)).headers.get('set-cookie'));
  const headers = { cookie: `ackloop_${new URL(a.url).port}=${session}` };
  expect((await fetch(`${a.url}/api/trpc/overview`, { headers })).status).toBe(200);
  expect((await signIn(a)).headers.get('location')).toBe('/?signin=expired');
});

test('a new ACKLOOP_OPERATOR_TOKEN replaces the shared one, for servers without the setting too', async () => {
  const ACKLOOP_DATABASE_URL = await emptyDatabase();
  const first = await testServer({ env: { ACKLOOP_DATABASE_URL }, realClock: true });
  const second = await serverOn(ACKLOOP_DATABASE_URL);
  await first.restart();
  await expect(first.operator.call('list_active_loops', {})).rejects.toMatchObject({ code: 'unauthorized' });
  expect(await via(first, second.operator).call('list_active_loops', {})).toMatchObject({ loops: [] });
});

test('a notification wakes a call that waits on another server, after a lost connection too', async () => {
  // These servers' clocks stand still, so nothing but a notification can wake them.
  const env = { ACKLOOP_DATABASE_URL: await emptyDatabase(), ACKLOOP_OPERATOR_TOKEN: 'shared' };
  const [a, b] = [await testServer({ env }), await testServer({ env })];
  const ann = via(b, await a.agent('ann'));

  async function expectWaking(topic) {
    const waiting = ann.call('get_ai_prompts', { waitSeconds: 50 });
    await expect.poll(() => b.server.waiting.size).toBe(1);
    await b.server.engine.idle();
    const { loop } = await a.operator.trpc.loops.start.mutate({ kind: 'plain', topic, settings: { agent: 'ann' } });
    expect((await waiting).prompts).toMatchObject([{ text: expect.stringContaining(topic) }]);
    await a.operator.trpc.loops.stop.mutate({ loopId: loop.loopId });
  }
  await expectWaking('before the loss');
  await runSql(
    env.ACKLOOP_DATABASE_URL,
    `SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity
     WHERE datname = current_database() AND application_name = 'ackloop'`,
  );
  await expectWaking('after the loss');
});

test('acks that race on two servers advance the iteration once, and every reply is kept', async () => {
  const { a, b } = await twoServers();
  const loopId = await loopWith(a.operator, 'race');
  for (let iteration = 1; iteration <= 10; iteration++) {
    const racers = [a, b, a, b].map((t, index) => ack(t.operator, loopId, iteration, `reply ${index}`));
    const outcomes = (await Promise.all(racers)).map(({ outcome }) => outcome);
    expect(outcomes.sort()).toEqual(['accepted', 'late', 'late', 'late']);
  }
  expect((await repliesOf(b.operator, loopId)).map(({ length }) => length)).toEqual([...Array(10).fill(4), 0]);
});

test('the feed skips no event while other servers commit at the same time', async () => {
  const { url, a, b } = await twoServers();
  const c = await serverOn(url);
  const seen = [];
  const { close } = followFeed(c.operator, ({ events }) => seen.push(...events.map(({ id }) => id)), 0);
  onTestFinished(close);
  // A large commit that starts first is the one that a small one would overtake.
  for (let round = 0; round < 30; round++) {
    await Promise.all([addEvents(a, 10, () => ({ reason: 'x'.repeat(50_000) })), addEvents(b, 1), addEvents(c, 1)]);
  }
  const all = Array.from({ length: 360 }, (_, index) => index + 1);
  await expect.poll(() => seen).toEqual(all);
  for (const t of [a, b, c]) await expect.poll(() => t.events().map(({ id }) => id)).toEqual(all);
});

test('a search finds what any server stored, while both build the index', async () => {
  const { a, b } = await twoServers();
  await addEvents(a, 3000);
  await loopWith(a.operator, 'work', 'a walrus');
  const search = (t) => t.operator.trpc.audit.query({ search: 'walrus', kinds: ['iteration.acknowledged'] });
  for (const { lines } of await Promise.all([a, b].map(search))) expect(lines).toHaveLength(1);
});

test('a deadline fires once, and a server steps aside while another has the claim', async () => {
  const env = { ACKLOOP_DATABASE_URL: await emptyDatabase(), ACKLOOP_OPERATOR_TOKEN: 'shared' };
  const [a, b] = [await testServer({ env }), await testServer({ env })];
  await a.operator.trpc.loops.start.mutate({ kind: 'plain', topic: 'wait', settings: { ackTimeout: 500 } });
  const release = await holdLock(env.ACKLOOP_DATABASE_URL);
  await Promise.all([a.advance(600), b.advance(600)]);
  expect([a.events('iteration.timed_out'), a.server.engine.fault, b.server.engine.fault]).toEqual([[], null, null]);

  await release();
  await Promise.all([a.advance(100), b.advance(100)]);
  for (const t of [a, b]) await expect.poll(() => t.events('iteration.timed_out')).toMatchObject([{ iteration: 1 }]);
});

test('a call that only reads waits for no lock', async () => {
  const url = await emptyDatabase();
  const t = await serverOn(url);
  const loopId = await loopWith(t.operator, 'work');
  await holdLock(url);
  expect((await t.operator.call('get_loop_status', { loopId })).loop).toMatchObject({ status: 'running' });
});

test("deadlines go by the database's clock", async () => {
  const t = await serverOn(await emptyDatabase());
  const before = Date.now();
  const { now } = Date;
  const wrongClock = vi.spyOn(t.server.engine.clock, 'now').mockImplementation(() => now() + 3_600_000);
  onTestFinished(() => wrongClock.mockRestore());
  const { prompt } = await t.operator.call('activate_infinite_loop', { message: 'Activate Loop Command like work' });
  expect(Date.parse(prompt.deadline) - 30_000).toSatisfy((start) => start >= before && start <= Date.now());
});

test('a restart moves deadlines only if no other server was up', async () => {
  const env = { ACKLOOP_DATABASE_URL: await emptyDatabase(), ACKLOOP_OPERATOR_TOKEN: 'shared' };
  const [a, b] = [await testServer({ env }), await testServer({ env })];
  const shifts = async () => (await a.operator.trpc.audit.query({ kinds: ['clock.shifted'] })).lines;
  await loopWith(a.operator, 'work');
  await a.restart({ downtimeMs: 400 });
  expect(await shifts()).toEqual([]);
  await b.stop();
  await a.restart({ downtimeMs: 400 });
  expect(await shifts()).toMatchObject([{ data: { gapMs: 800 } }]);
});
