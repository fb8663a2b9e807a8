// Text that PostgreSQL would reject or reorder comes back as it went in.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loopWith } from '../../server/testing/scripted-loop.ts';
import { ack, repliesOf, twoServers } from './support/servers.ts';

const PIECES = ['\0', '\ud800', '\udfff', '\ufdd0', '0000', 'd800', '\\', 'u', '"', "'", '😀', 'é', '\n'];
const awkward = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1 }).map((text) => `<${text}>`);

test('NUL, half a surrogate pair and the mark that stands for them are kept, in text and in JSON', async () => {
  const { a, b } = await twoServers();
  const property = fc.asyncProperty(awkward, async (text) => {
    const loopId = await loopWith(a.operator, text, text);
    const value = { zebra: text, [text]: [text], a: 0.1 + 0.2 };
    await a.operator.call('save_loop_context', { loopId, key: 'saved', value });
    expect(await repliesOf(b.operator, loopId)).toEqual([[text], []]);
    expect((await b.operator.call('get_loop_status', { loopId })).loop.topic).toBe(text);
    const throughRules = await b.operator.call('save_loop_context', { loopId, key: 'more', value: 1 });
    for (const { context } of [throughRules, await b.operator.trpc.loop.query({ loopId })]) {
      expect(JSON.stringify(context.saved)).toBe(JSON.stringify(value));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('they are no fault in what is looked for either', async () => {
  const { a } = await twoServers();
  await expect(ack(a.operator, 'loop\0', 1, 'reply')).rejects.toMatchObject({ code: 'not_found' });
  expect((await a.operator.trpc.audit.query({ loopId: '\0', search: 'word' })).lines).toEqual([]);
  await loopWith(a.operator, 'one\0two');
  expect((await a.operator.trpc.loopList.query({ search: 'E\0T' })).total).toBe(1);
});

test('the last word of a reply with as many different words as fit can be found, in a phrase too', async () => {
  const { a } = await twoServers();
  const words = Array.from({ length: 60_000 }, (_, index) => `w${index}`.padEnd(16, 'x'));
  await loopWith(a.operator, 'work', `${words.join(' ')} ${'long'.repeat(1000)} the very end`);
  const found = async (search) =>
    (await a.operator.trpc.audit.query({ search, kinds: ['iteration.acknowledged'] })).lines.length;
  expect(await found('"the very end"')).toBe(1);
  expect(await found('"the end"')).toBe(0);
  expect([await found('long'.repeat(9)), await found(`${'long'.repeat(9)}er`)]).toEqual([1, 0]);
});
