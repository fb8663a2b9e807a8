import { expect, test } from 'vitest';
import { isUnder } from './roots.ts';
import { addUsage, estimateCost, NO_USAGE, usageOf } from './usage.ts';
import { claimsDone, consensusOf, readContext, readScore } from './verdict.ts';

test.each([
  ['All done.\nACKLOOP: DONE', true],
  ['All done.\r\n  ACKLOOP: DONE \r\n\r\n', true],
  ["Two tests fail, so I won't write ACKLOOP: DONE", false],
  ['ACKLOOP: DONE\nOr is it?', false],
  ['ACKLOOP: DONE?', false],
  ['', false],
])('the reply %j claims to be done: %s', (reply, claims) => expect(claimsDone(reply)).toBe(claims));

test.each([
  ['Fine.\nACKLOOP: SCORE 0.95\n', 0.95],
  ['ACKLOOP: SCORE 1', 1],
  ['ACKLOOP: SCORE 1.0', 1],
  ['ACKLOOP: SCORE 0', 0],
  ['ACKLOOP: SCORE 95', null],
  ['ACKLOOP: SCORE 1.5', null],
  ['ACKLOOP: SCORE -1', null],
  ['ACKLOOP: SCORE <0..1>', null],
  ['ACKLOOP: SCORE 1\nOn second thoughts, no.', null],
])('the answer %j scores %s', (answer, score) => expect(readScore(answer)).toBe(score));

test.each([
  [[0.95, 0.95, 0.95], 0.95],
  [[1, 0, null], 0.5],
  [[1, null, null], null],
  [[1, null], null],
  [[null], null],
])('the votes %j give the consensus %s', (scores, consensus) => {
  expect(
    consensusOf(
      scores.map((score) => ({ score })),
      scores.length,
    ),
  ).toBe(consensus);
});

test('context is read from whole lines of JSON only', () => {
  const reply = 'Say ACKLOOP: CONTEXT {"no":1}\nACKLOOP: CONTEXT {broken\r\nACKLOOP: CONTEXT {"a":[1],"b":null}\r\nBye';
  expect(readContext(reply)).toEqual([
    ['a', [1]],
    ['b', null],
  ]);
});

test('context that is too deep to store is passed over', () => {
  expect(readContext(`ACKLOOP: CONTEXT {"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`)).toEqual([]);
});

test("unpriced tokens are estimated at the loop's mean price, when it has one", () => {
  const killed = usageOf(400, 100, null);
  expect(estimateCost(killed, addUsage(usageOf(900, 100, 0.4), killed))).toBeCloseTo(0.2);
  expect(estimateCost(killed, killed)).toBeNull();
  expect(estimateCost(NO_USAGE, usageOf(1, 1, 1))).toBeNull();
});

test.each([
  ['/srv/app', '/srv/app', true],
  ['/srv/app/web', '/srv/app', true],
  ['/srv/app-two', '/srv/app', false],
  ['/srv', '/', true],
  ['C:\\src\\web', 'C:\\src', true],
])('%s is under %s: %s', (path, root, isIn) => expect(isUnder(path, [root])).toBe(isIn));
