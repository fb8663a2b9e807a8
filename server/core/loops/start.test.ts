import { expect, test } from 'vitest';
import { AI2AI, activate, PLAIN } from '../../testing/loops.ts';
import { testServer } from '../../testing/test-server.ts';

test.each([
  ['actloop fix it', {}, 'ai2ai', 'fix it'],
  ['  ACTLOOP\n fix\n\n it \n', {}, 'ai2ai', 'fix\n\n it'],
  ['activate  loop\tCOMMAND like fix it', {}, 'plain', 'fix it'],
  ['please actloop fix it', {}, 'ai2ai', 'please actloop fix it'],
  ['actlooping is a word', {}, 'ai2ai', 'actlooping is a word'],
  ['actloop actloop', {}, 'ai2ai', 'actloop'],
  ['actloop fix it', { aiToAi: false }, 'plain', 'fix it'],
  ['Activate Loop Command like fix it', { aiToAi: true }, 'ai2ai', 'fix it'],
])('%j with %j starts a %s loop', async (message, options, kind, topic) => {
  const t = await testServer();
  const { loop, prompt } = (await activate(t.operator, message, options)).started;
  expect(loop).toMatchObject({ kind, topic, status: 'running', iteration: 1 });
  expect(loop.loopId).toBe(`${kind === 'plain' ? 'loop' : 'ai2ai'}_1_${t.clock.now()}`);
  expect(prompt.text).toContain(topic);
});

test('what cannot start a loop is refused, and leaves no trace', async () => {
  const t = await testServer();
  const agent = await t.agent('a');
  const eventsBefore = t.events().length;
  for (const [message, options, cause] of [
    ['actloop  ', {}, 'topic is empty'],
    ['Activate Loop Command like', {}, 'topic is empty'],
    ['StpLoop', {}, 'stploop'],
    ['actloop stploop', {}, 'stploop'],
    ['x'.repeat(256 * 1024 + 1), {}, '256 KiB'],
    [PLAIN, { maxIteration: 3 }, 'unknown option "maxIteration"'],
    [PLAIN, { maxIterations: '3' }, 'maxIterations'],
    [PLAIN, { maxIterations: null }, 'maxIterations'],
    [PLAIN, { maxIterations: -3 }, 'maxIterations'],
    [PLAIN, { maxIterations: 1.5 }, 'maxIterations'],
    [PLAIN, { interval: 600_001 }, '10 min'],
    [AI2AI, { requireAck: false }, 'Only a plain loop'],
  ]) {
    await expect(activate(agent, message, options)).rejects.toThrow(cause);
  }
  expect(t.events()).toHaveLength(eventsBefore);
  expect((await activate(agent)).loopId).toMatch(/^loop_1_/);
});

test('only a last word of "verify" turns verification on', async () => {
  const t = await testServer();
  const modeOf = async (topic) => (await activate(t.operator, topic)).started.loop.verificationMode;
  expect(await Promise.all(['fix it and Verify', 'verify', 'verify the fix', 'reverify'].map(modeOf))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test('the settings give plain loops their defaults', async () => {
  const t = await testServer({ env: { AUTO_ACKNOWLEDGE_TIMEOUT: '700', REQUIRE_AGENT_ACKNOWLEDGMENT: 'false' } });
  expect(await (await activate(t.operator)).status()).toMatchObject({
    ackTimeout: 700,
    requireAck: false,
    interval: 5000,
  });
  expect(await (await activate(t.operator, AI2AI)).status()).toMatchObject({ ackTimeout: 1_800_000, requireAck: true });
});
