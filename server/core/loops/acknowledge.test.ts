import { expect, test } from 'vitest';
import { AI2AI, activate, loopOf, PLAIN } from '../../testing/loops.ts';
import { testServer } from '../../testing/test-server.ts';

const repliesOf = (history) =>
  history.map(({ replies }) => replies.map(({ text, late }) => (late ? `late ${text}` : text)));

test('an ack is accepted once, and its retry is a duplicate that changes nothing', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'));
  const accepted = await loop.ack({ iteration: 1, agentResponse: 'first' });
  expect(accepted).toMatchObject({
    outcome: 'accepted',
    prompt: { iteration: 2, text: expect.stringContaining('first') },
  });
  const events = t.events().length;
  expect(await loop.ack({ iteration: 1, agentResponse: 'first' })).toMatchObject({
    outcome: 'duplicate',
    prompt: accepted.prompt,
  });
  expect(t.events()).toHaveLength(events);
  expect(await loop.history()).toMatchObject([
    { outcome: 'acknowledged', replies: [{ text: 'first', by: 'a', late: false }] },
    { outcome: 'pending', prompt: accepted.prompt.text },
  ]);
});

test('a late reply is stored on its own iteration, and joins the next prompt handed out', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'));
  await t.advance(30_000);
  const late = await loop.ack({ agentResponse: 'slow work' });
  expect(late).toMatchObject({ outcome: 'late', loop: { iteration: 2 } });
  expect(late.prompt.text).toContain('Late reply to iteration 1\nslow work');
  expect((await loop.history())[1].prompt).toBe(late.prompt.text);
  const next = await loop.ack({ agentResponse: 'on time' });
  expect(next.prompt.text).not.toContain('Late reply');
  expect(repliesOf(await loop.history())).toEqual([['late slow work'], ['on time'], []]);
});

test('a reply after a stop is kept, and revives nothing', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'));
  await t.operator.call('stop_loop', { loopId: loop.loopId });
  const result = await loop.ack({ iteration: 1, agentResponse: 'too late', waitSeconds: 50 });
  expect(result).toMatchObject({
    outcome: 'late',
    prompt: null,
    loop: { status: 'stopped' },
    notice: expect.stringContaining('stopped'),
  });
  expect(await loop.history()).toMatchObject([{ outcome: 'cancelled', replies: [{ text: 'too late', late: true }] }]);
});

test('fifty simultaneous acks advance the iteration once, and every distinct reply is kept', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'));
  const results = await Promise.all(
    Array.from({ length: 50 }, (_, n) => loop.ack({ iteration: 1, agentResponse: `r${n % 10}` })),
  );
  const count = (outcome) => results.filter((result) => result.outcome === outcome).length;
  expect([count('accepted'), count('late'), count('duplicate')]).toEqual([1, 9, 40]);
  expect((await loop.history()).map(({ replies }) => replies.length)).toEqual([10, 0]);
});

test('an iteration that has not been issued cannot be answered', async () => {
  const loop = await activate(await (await testServer()).agent('a'));
  await expect(loop.ack({ iteration: 2, agentResponse: 'x' })).rejects.toThrow('Iteration 2 has not been issued');
});

test('on an ai2ai loop, repeating the last reply without an iteration is a duplicate', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'), AI2AI);
  await t.advance(5000);
  expect(await loop.ack({ agentResponse: 'same' })).toMatchObject({ outcome: 'accepted', prompt: { iteration: 2 } });
  expect(await loop.ack({ agentResponse: 'same' })).toMatchObject({ outcome: 'duplicate', prompt: { iteration: 2 } });
  expect(await loop.ack({ agentResponse: 'same', iteration: 2 })).toMatchObject({ outcome: 'accepted' });
});

test("an operator's bare ack invents no reply", async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'));
  const input = { loopId: loop.loopId, iteration: 1 };
  expect((await t.operator.trpc.loops.ack.mutate(input)).outcome).toBe('accepted');
  expect((await t.operator.trpc.loops.ack.mutate(input)).outcome).toBe('duplicate');
  expect(repliesOf(await loop.history())).toEqual([[], []]);
});

test('the limit is exact, and raising it lets the loop go on', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'), PLAIN, { maxIterations: 2 });
  await loop.ack({ agentResponse: 'one' });
  expect(await loop.ack({ agentResponse: 'two' })).toMatchObject({
    prompt: null,
    loop: { status: 'exhausted', iteration: 2 },
  });
  expect(t.server.engine.world.tables.Loop.rows.size).toBe(0);
  await expect(t.operator.trpc.loops.resume.mutate({ loopId: loop.loopId })).rejects.toThrow('Raise that limit');
  await t.operator.trpc.loops.resume.mutate({ loopId: loop.loopId, settings: { maxIterations: 3 } });
  expect((await loop.poll()).prompts).toMatchObject([{ iteration: 3, text: expect.stringContaining('two') }]);
});

test('a loop belongs to one agent', async () => {
  const t = await testServer();
  const [a, b] = [await t.agent('a'), await t.agent('b')];
  const { loopId } = (await t.operator.trpc.loops.start.mutate({ kind: 'ai2ai', topic: 'tidy up' })).loop;
  expect((await a.call('get_ai_prompts', {})).prompts).toEqual([]);
  expect((await loopOf(a, loopId).poll()).loop.agent).toBe('a');
  const theirs = loopOf(b, loopId);
  for (const attempt of [theirs.poll, theirs.ack, theirs.status, theirs.history]) {
    await expect(attempt()).rejects.toMatchObject({ code: 'forbidden' });
  }
  expect((await b.call('list_active_loops', {})).loops).toEqual([]);
});

test('a poll that could mean either of two conversations picks nothing up', async () => {
  const t = await testServer();
  const agent = await t.agent('a');
  for (const topic of ['one', 'two'])
    await t.operator.trpc.loops.start.mutate({ kind: 'ai2ai', topic, settings: { agent: 'a' } });
  expect(await agent.call('get_ai_prompts', { waitSeconds: 50 })).toMatchObject({
    prompts: [],
    loops: [{ topic: 'one' }, { topic: 'two' }],
  });
  expect((await t.operator.call('get_ai_prompts', {})).prompts).toHaveLength(2);
  expect(t.events('iteration.delivered')).toEqual([]);
});

test('a retried late ack does not answer the prompt that its lost result carried', async () => {
  const t = await testServer();
  const loop = await activate(await t.agent('a'), AI2AI, { ackTimeout: 5000 });
  await t.advance(5000);
  expect((await loop.ack({ agentResponse: 'slow' })).outcome).toBe('late');
  expect((await loop.ack({ agentResponse: 'slow' })).outcome).toBe('duplicate');
});
