import { expect, test } from 'vitest';
import { loopWith } from '../../../server/testing/scripted-loop.ts';
import { builtServer } from './support.ts';

async function logOfALoop(env) {
  const server = await builtServer({ env });
  const agent = await server.agent('a');
  const loopId = await loopWith(agent, 'quince', 'quince');
  await server.operator.trpc.loops.note.mutate({ loopId, text: 'quince' });
  await expect(agent.trpc.loops.stop.mutate({ loopId })).rejects.toThrow();
  await server.operator.trpc.loops.stop.mutate({ loopId, reason: 'quince' });
  const { stderr } = await server.kill('SIGTERM');
  expect(stderr).not.toMatch(/quince|ack_[\w-]{20}/);
  return { loopId, lines: stderr.split('\n').map((line) => JSON.parse(line)) };
}

test('the log is JSON lines of what an operator should notice, with no token or text', async () => {
  const { loopId, lines } = await logOfALoop({});
  expect(lines).toMatchObject([
    { level: 'info', msg: 'listening', time: expect.stringMatching(/^\d{4}-.*Z$/) },
    { level: 'warn', msg: 'access.refused', actor: 'a' },
    { level: 'info', msg: 'loop.stopped', actor: 'operator', loopId, iteration: 2 },
    { level: 'info', msg: 'shut down' },
  ]);
});

test('at debug it has every event', async () => {
  const { lines } = await logOfALoop({ ACKLOOP_LOG_LEVEL: 'debug' });
  expect(lines.map(({ msg }) => msg)).toEqual(expect.arrayContaining(['iteration.acknowledged', 'loop.noted']));
});
