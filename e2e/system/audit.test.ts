import { afterAll, beforeAll, expect, test } from 'vitest';
import { loopWith } from '../../server/testing/scripted-loop.ts';
import { launchServer } from '../support/server.ts';

let server;
let loopId;
beforeAll(async () => {
  server = await launchServer();
  const ann = await server.agent('ann');
  await loopWith(ann, 'another');
  loopId = await loopWith(ann, 'tidy up', '=1+1 \u001b]0;title\u0007 tidied');
});
afterAll(() => server.dispose());

const audit = (...args) => server.cli(['audit', ...args]);

test('shows the newest events as sentences, oldest first', async () => {
  const { stdout, stderr } = await audit('--loop', loopId, '--since', '1h', '--limit', '2');
  expect(stdout.split('\n')).toEqual([
    expect.stringMatching(/ann acknowledged iteration 1\. “=1\+1 +tidied”$/),
    expect.stringContaining(`${loopId}  Prompt 2 was issued.`),
  ]);
  expect(stderr).toContain('These are the newest 2');
  const { events } = JSON.parse((await audit('--search', 'tidy', '--kind', 'loop,check', '--json')).stdout);
  expect(events).toMatchObject([{ kind: 'loop.started', loopId }]);
});

test('exports', async () => {
  const lines = (await audit('--loop', loopId, '--format', 'jsonl')).stdout.split('\n');
  expect(lines.map((line) => JSON.parse(line).loopId)).toEqual(Array(4).fill(loopId));
  const { stdout } = await audit('--format', 'csv');
  expect(stdout).toContain(`"'=1+1 \\u001b]0;title`);
});

test.each([
  [['--loop', 'loop_9_9'], 1, 'loop_9_9'],
  [['--kind', 'lop'], 2, 'is no event kind'],
  [['--format', 'xml'], 2, 'jsonl, csv'],
  [['--since', '2026-02-30'], 2, 'a date like'],
])('refuses %j', async (args, exitCode, message) => {
  expect(await audit(...args)).toMatchObject({ exitCode, stdout: '', stderr: expect.stringContaining(message) });
});
