import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addEvents, loopWith } from '../../testing/scripted-loop.ts';
import { testServer } from '../../testing/test-server.ts';

async function allIds(t, input) {
  const ids = [];
  let cursor = null;
  do {
    const page = await t.operator.trpc.audit.query({ ...input, cursor });
    ids.push(...page.lines.map(({ id }) => id));
    cursor = page.next;
  } while (cursor);
  return ids;
}

test('every mix of filters gives exactly its events, with the index behind and a clock that went back', async () => {
  const t = await testServer();
  const start = t.clock.now();
  for (const [round, jump] of [0, 5000, -20_000, 9000, 30_000, -10_000].entries()) {
    t.clock.jump(jump);
    await addEvents(t, 350, (n) => ({ loopId: `loop_${n % 2}`, agent: ['ann', 'Ann', 'ann-b', null][(n % 7) % 4] }));
    await t.agent(`agent-${round}`);
    if (round === 3) await t.operator.trpc.audit.query({ search: 'brings the index up to here' });
  }

  const time = fc.constantFrom(-15_000, -6000, 0, 1, 14_000, 99_000).map((ms) => start + ms);
  const filters = fc.record(
    {
      loopId: fc.constantFrom('loop_0', 'loop_1', 'loop_'),
      agent: fc.constantFrom('ann', 'ann-b'),
      actor: fc.constantFrom('operator', 'ackloop'),
      kinds: fc.subarray(['loop', 'loop.noted', 'token', 'request'], { minLength: 1 }),
      from: time,
      to: time,
    },
    { requiredKeys: [] },
  );
  const property = fc.asyncProperty(filters, fc.constantFrom('asc', 'desc'), async (filter, order) => {
    const { kinds = [''], from = 0, to = Infinity, ...equal } = filter;
    const expected = t
      .events()
      .filter((event) => Object.entries(equal).every(([field, value]) => event[field] === value))
      .filter(({ kind, at }) => kinds.some((asked) => kind.startsWith(asked)) && at >= from && at < to)
      .map(({ id }) => id);
    expect(await allIds(t, { ...filter, order, limit: 300 })).toEqual(order === 'asc' ? expected : expected.reverse());
  });
  await fc.assert(property, { seed: 1, numRuns: 80 });
});

describe('search', () => {
  const searchIn =
    (t) =>
    async (search, filter = { kinds: ['iteration.acknowledged'] }) =>
      (await t.operator.trpc.audit.query({ search, ...filter })).lines;

  test('covers events, topics, prompts, replies and late replies, the moment they are stored', async () => {
    const t = await testServer();
    const ann = await t.agent('ann');
    const kinds = async (search) => (await searchIn(t)(search, {})).map(({ kind }) => kind);
    expect(await kinds('walrus')).toEqual([]);

    const loopId = await loopWith(ann, 'feed the walrus', `${'filler '.repeat(9000)}narwhal`);
    await ann.call('acknowledge_agent_response', { loopId, iteration: 1, agentResponse: `${'late '.repeat(50)}orca` });
    await t.operator.trpc.loops.stop.mutate({ loopId, reason: 'too many penguins' });
    expect(await kinds('walrus')).toEqual(['loop.started']);
    expect(await kinds('narwhal')).toEqual(['iteration.acknowledged']);
    expect(await kinds('orca')).toEqual(['iteration.replied_late']);
    expect(await kinds('operator stopped penguins')).toEqual(['loop.stopped']);

    const strategy = { name: 'template', template: 'Count the seals.' };
    await t.operator.trpc.loops.start.mutate({ kind: 'plain', topic: 'census', settings: { strategy } });
    expect(await kinds('seals')).toEqual(['iteration.issued', 'loop.started']);
    expect(await kinds('acknowledge_agent_response')).toEqual([]);
  });

  test('matches word starts, phrases, any case and unspaced scripts', async () => {
    const t = await testServer();
    const replies = [
      'Authentication timeout fixed',
      'a timeout in authentication',
      'ÜBER src/app.ts',
      '修复了数据库连接',
    ];
    await loopWith(await t.agent('ann'), 'work', ...replies);
    const found = async (search) => (await searchIn(t)(search)).map(({ iteration }) => iteration);

    expect(await found('TIMEOUT auth')).toEqual([2, 1]);
    expect(await found('"authentication timeout"')).toEqual([1]);
    expect(await found('“authentication timeout”')).toEqual([1]);
    expect(await found('"auth"')).toEqual([]);
    expect(await found('über app.ts')).toEqual([3]);
    expect(await found('u\u0308ber')).toEqual([3]);
    expect(await found('数据库')).toEqual([4]);
  });

  test('finds a word beside an emoji, and whole words of a script with vowel marks', async () => {
    const t = await testServer();
    await loopWith(await t.agent('ann'), 'work', '⚠️Warning: shipped🥳', 'किताब', 'कातिब');
    const found = async (search) => (await searchIn(t)(search)).map(({ iteration }) => iteration);
    expect(await found('"warning shipped"')).toEqual([1]);
    expect(await found('⚠️ warning')).toEqual([1]);
    expect(await found('किताब')).toEqual([2]);
  });

  test('finds a phrase of short and long words in exactly the texts that have it', async () => {
    const t = await testServer();
    const phrase = (size) => fc.array(fc.constantFrom('the', 'then', 'themes'), size);
    const texts = fc.sample(phrase({ minLength: 20, maxLength: 30 }), { seed: 1, numRuns: 60 });
    await addEvents(t, texts.length, (index) => ({ reason: texts[index].join(' ') }));

    const asked = [phrase({ minLength: 1, maxLength: 8 }), fc.boolean(), fc.constantFrom('asc', 'desc')];
    const property = fc.asyncProperty(...asked, async (words, isQuoted, order) => {
      const wanted = ` ${words.join(' ')}${isQuoted ? ' ' : ''}`;
      const expected = t.events().flatMap(({ id, reason }) => (` ${reason} `.includes(wanted) ? id : []));
      const search = isQuoted ? `"${words.join(' ')}"` : words.join('-');
      expect(await allIds(t, { search, order, limit: 20 })).toEqual(order === 'asc' ? expected : expected.reverse());
    });
    await fc.assert(property, { seed: 1, numRuns: 150 });
  });

  test('takes no operators', async () => {
    const t = await testServer();
    await loopWith(await t.agent('ann'), 'work', 'this or that');
    for (const search of [
      '__agent616e6e',
      '"',
      '*',
      '=',
      'a:b',
      '(',
      "'); --",
      'this NOT that',
      'NEAR(this that)',
      '\u0000',
    ]) {
      expect(await searchIn(t)(search)).toEqual([]);
    }
    for (const search of ['this OR that', '"this', '-this', '  ']) expect(await searchIn(t)(search)).toHaveLength(1);
  });

  test('shows the match in its surroundings', async () => {
    const t = await testServer();
    await loopWith(await t.agent('ann'), 'work', `${'unflaky\n'.repeat(99)}a Flaky test${' after'.repeat(99)}`);
    const [{ excerpt, sentence, loopTitle }] = await searchIn(t)('flaky');
    expect([sentence, loopTitle]).toEqual(['ann acknowledged iteration 1.', 'work']);
    expect(excerpt.text).toMatch(/^….* a Flaky test after.*…$/);
    expect(excerpt.marks.map((mark) => excerpt.text.slice(...mark))).toEqual(['Flaky']);
  });
});

test('an unknown kind is an error, never an empty log', async () => {
  const { trpc } = (await testServer()).operator;
  await expect(trpc.audit.query({ kinds: ['loops'] })).rejects.toThrow('"loops" is no event kind');
});

test('the review mark counts what is new, moves both ways and survives a restart', async () => {
  const t = await testServer();
  const { trpc } = t.operator;
  const status = async () => (await trpc.overview.query()).audit;
  await addEvents(t, 5);
  expect(await status()).toEqual({ lastId: 5, reviewedUpTo: 0, unreviewed: 5 });

  await trpc.markReviewed.mutate({ upTo: 5 });
  expect(await status()).toEqual({ lastId: 6, reviewedUpTo: 5, unreviewed: 0 });
  await addEvents(t, 2);
  expect((await status()).unreviewed).toBe(2);
  await trpc.markReviewed.mutate({ upTo: 3 });
  await t.restart();
  expect(await status()).toEqual({ lastId: 9, reviewedUpTo: 3, unreviewed: 4 });
  await expect(trpc.markReviewed.mutate({ upTo: 99 })).rejects.toThrow('There is no event 99 yet');
});
