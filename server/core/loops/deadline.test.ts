import { expect, test } from 'vitest';
import { AI2AI, activate, assigned, PLAIN } from '../../testing/loops.ts';
import { testServer } from '../../testing/test-server.ts';

const MINUTE = 60_000;
const secondsOf = (t, kind, start) => t.events(kind).map(({ at }) => (at - start) / 1000);

test('a plain loop times out every 30 s, stalls at the fifth, and is revived by a poll', async () => {
  const t = await testServer();
  const start = t.clock.now();
  const loop = await activate(await t.agent('a'));
  await t.advance(10 * MINUTE);
  expect(secondsOf(t, 'iteration.timed_out', start)).toEqual([30, 60, 90, 120, 150]);
  expect(await loop.status()).toMatchObject({ status: 'stalled', iteration: 6, awaiting: { until: null } });
  expect(await loop.poll()).toMatchObject({ loop: { status: 'running' }, prompts: [{ iteration: 6 }] });
  await t.advance(30_000);
  expect(await loop.status()).toMatchObject({ status: 'running', iteration: 7 });
});

test('a late ack between timeouts keeps a loop from stalling', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'), PLAIN, { ackTimeout: 100 });
  await t.advance(400);
  await loop.ack({ iteration: 1, agentResponse: 'here' });
  await t.advance(400);
  expect(await loop.status()).toMatchObject({ status: 'running', iteration: 9 });
});

test('an ai2ai clock starts at pickup, and progress restarts it', async () => {
  const t = await testServer();
  const start = t.clock.now();
  const loop = await assigned(t, { ackTimeout: MINUTE }, 'ai2ai');
  await t.advance(2 * MINUTE);
  await loop.poll();
  await t.advance(30_000);
  await loop.poll();
  await t.advance(20_000);
  await loop.agent.call('report_progress', { loopId: loop.loopId, note: 'halfway' });
  await t.advance(12 * MINUTE);
  expect(secondsOf(t, 'iteration.timed_out', start)).toEqual([230]);
  expect(secondsOf(t, 'loop.stalled', start)).toEqual([830]);
});

test('pace holds the next prompt back, and a waiting ack gets it', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'), AI2AI, { interval: 10 });
  expect(loop.started).toMatchObject({ loop: { interval: 3000 }, notice: expect.stringContaining('raised') });
  await t.advance(1000);
  expect(await loop.ack({ agentResponse: 'quick' })).toMatchObject({
    prompt: null,
    notice: expect.stringContaining('2000 ms'),
  });
  const waiting = loop.ack({ iteration: 1, agentResponse: 'quick', waitSeconds: 10 });
  await expect.poll(() => t.server.waiting.size).toBe(1);
  await t.advance(2000);
  expect(await waiting).toMatchObject({ outcome: 'duplicate', prompt: { iteration: 2 } });
});

test('a poll returns empty when its time is up, each time with a new cursor', async () => {
  const t = await testServer();
  const agent = await t.agent('a');
  const waiting = agent.call('get_ai_prompts', { waitSeconds: 5 });
  await expect.poll(() => t.server.waiting.size).toBe(1);
  await t.advance(5000);
  const { prompts, cursor } = await waiting;
  expect(prompts).toEqual([]);
  expect((await agent.call('get_ai_prompts', { cursor })).cursor).not.toBe(cursor);
});

test("an agent never overrides an operator's interval", async () => {
  const t = await testServer();
  const { agent, loopId } = await assigned(t);
  expect((await agent.call('update_loop_interval', { loopId, interval: 500 })).loop.interval).toBe(500);
  await t.operator.call('update_loop_interval', { loopId, interval: 3_600_000 });
  await expect(agent.call('update_loop_interval', { loopId, interval: 500 })).rejects.toMatchObject({
    code: 'forbidden',
  });
});

test('with no ack required, a loop advances by its interval and never stalls', async () => {
  const t = await testServer();
  const loop = await activate(t.operator, PLAIN, { requireAck: false, interval: 1, maxIterations: 8 });
  await t.advance(7999);
  expect(await loop.status()).toMatchObject({ status: 'running', iteration: 8 });
  await t.advance(1);
  expect((await loop.status()).status).toBe('exhausted');
  expect(new Set((await loop.history()).map(({ outcome }) => outcome))).toEqual(new Set(['skipped']));
});

test.each([
  ['downtime', (t) => t.restart({ downtimeMs: 3_600_000 })],
  ['a sleep', (t) => t.clock.jump(3_600_000)],
  ['a clock set back', (t) => t.clock.jump(-3_600_000)],
])('%s is not held against a deadline', async (_, interrupt) => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'));
  await t.advance(10_000);
  await interrupt(t);
  expect((await loop.status()).iteration).toBe(1);
  await t.advance(19_999);
  expect((await loop.status()).iteration).toBe(1);
  await t.advance(1);
  expect((await loop.status()).iteration).toBe(2);
});
