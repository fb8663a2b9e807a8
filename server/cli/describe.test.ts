import { expect, test } from 'vitest';
import { loopTable } from './describe.ts';

test('a topic is cut by its characters, so no script gets less room', () => {
  const loop = { loopId: 'loop_1', status: 'running', iteration: 1, agent: null };
  expect(loopTable([{ ...loop, topic: 'я'.repeat(60) }])).toContain('я'.repeat(60));
  expect(loopTable([{ ...loop, topic: 'я'.repeat(61) }])).toContain(`${'я'.repeat(59)}…`);
});
