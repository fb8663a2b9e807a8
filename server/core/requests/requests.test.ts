import { expect, test } from 'vitest';
import { AI2AI, activate } from '../../testing/loops.ts';
import { testServer } from '../../testing/test-server.ts';
import { meaningOf } from './vocabulary.ts';

async function ask(t, sender, input) {
  const start = t.clock.now();
  const { requestId } = (await sender.call('request_acknowledgment', { message: 'restarting', ...input })).request;
  return {
    requestId,
    status: async () => (await sender.call('get_request_status', { requestId })).request,
    seconds: (kind) =>
      t.events(`request.${kind}`).flatMap((e) => (e.requestId === requestId ? (e.at - start) / 1000 : [])),
  };
}

async function twoAgents() {
  const t = await testServer();
  return { t, a: await t.agent('a'), b: await t.agent('b') };
}

test.each([
  ['pre_operation', undefined, [15, 30, 45], [60], 60, 'proceed'],
  ['approval', undefined, [60, 90], [], 120, 'abort'],
  ['emergency_handoff', undefined, [10, 20], [], 30, 'proceed'],
  ['health_check', undefined, [], [], 30, 'abort'],
  ['pre_operation', 2000, [0.5, 1, 1.5], [2], 2, 'proceed'],
])('unanswered, %s with timeout %s keeps its times', async (policy, timeout, reminders, finalNotice, end, decision) => {
  const { t, a } = await twoAgents();
  const request = await ask(t, a, { policy, timeout, to: ['b'] });
  await t.advance(200_000);
  expect([request.seconds('reminded'), request.seconds('final_notice'), request.seconds('decided')]).toEqual([
    reminders,
    finalNotice,
    [end],
  ]);
  expect(await request.status()).toMatchObject({
    decision,
    timedOut: true,
    decidedBy: null,
    recipients: [{ state: 'timed_out' }],
  });
});

test.each([
  ['a restart', (t) => t.restart({ downtimeMs: 3_600_000 }), 3600],
  ['a jump forward', (t) => t.clock.jump(3_600_000), 3600],
  ['a jump back', (t) => t.clock.jump(-3_600_000), -3600],
])('%s neither decides a request nor floods its reminders', async (_, interrupt, gap) => {
  const { t, a } = await twoAgents();
  const request = await ask(t, a, { policy: 'pre_operation', to: ['b'] });
  await t.advance(20_000);
  await interrupt(t);
  expect((await request.status()).decision).toBe('pending');
  await t.advance(60_000);
  expect([request.seconds('reminded'), request.seconds('decided')]).toEqual([[15, gap + 30, gap + 45], [gap + 60]]);
});

test('answers are matched whole', () => {
  const answers = [
    'OK',
    ' Approved!! ',
    'not  ready.',
    'Busy…',
    'no',
    'ready?',
    'ok, but wait',
    'yes no',
    'notready',
    '👍',
  ];
  expect(answers.map(meaningOf)).toEqual([
    'agree',
    'agree',
    'wait',
    'wait',
    'refuse',
    'agree',
    ...Array(4).fill(undefined),
  ]);
});

test.each([
  ['pre_operation', 'abort'],
  ['emergency_handoff', 'proceed'],
])('an answer that never agrees is not silence: %s gives %s', async (policy, decision) => {
  const { t, a, b } = await twoAgents();
  const { requestId, status } = await ask(t, a, { policy, to: ['b'] });
  expect((await b.call('answer_request', { requestId, answer: 'hmm' })).notice).toContain('approve');
  await t.advance(60_000);
  await b.call('answer_request', { requestId, answer: decision === 'abort' ? 'ok' : 'no' });
  expect((await status()).decision).toBe(decision);
  expect(t.events('request.answered').map(({ data }) => data.late)).toEqual([false, true]);
});

test('a message repeats until its cursor comes back, or a minute after the request ends', async () => {
  const { t, a, b } = await twoAgents();
  const loop = await activate(b, AI2AI);
  const typesOf = ({ messages }) => messages.map(({ type }) => type);
  await ask(t, a, { policy: 'pre_operation', to: ['b'] });
  expect(typesOf(await loop.poll({ cursor: '999999' }))).toEqual(['request']);
  const { cursor } = await loop.poll();
  await t.advance(15_000);
  const progress = await b.call('report_progress', { loopId: loop.loopId, cursor });
  expect(progress.messages).toMatchObject([{ type: 'reminder', text: expect.stringContaining('45 s left') }]);
  expect(typesOf(await loop.ack({ cursor: progress.cursor }))).toEqual([]);
  await t.advance(45_000 + 59_999);
  expect(typesOf(await loop.poll())).toEqual(['reminder', 'reminder', 'final_notice']);
  await t.advance(1);
  expect(typesOf(await loop.poll())).toEqual([]);
});

test('two requests at once wake a waiting agent, and can be answered in either order', async () => {
  const { t, a, b } = await twoAgents();
  const waiting = b.call('get_ai_prompts', { waitSeconds: 50 });
  await expect.poll(() => t.server.waiting.size).toBe(1);
  const [first, second] = [
    await ask(t, a, { policy: 'approval', to: ['b'] }),
    await ask(t, a, { policy: 'approval', to: ['b'] }),
  ];
  expect((await waiting).messages[0].requestId).toBe(first.requestId);
  await b.call('answer_request', { requestId: second.requestId, answer: 'no', reason: 'too risky' });
  await b.call('answer_request', { requestId: first.requestId, answer: 'ok' });
  expect([await first.status(), await second.status()]).toMatchObject([
    { decision: 'proceed' },
    { decision: 'abort', reason: 'too risky' },
  ]);
});

test('only an idle agent that misses the first reminder is checked, and it is offline until its next call', async () => {
  const { t, a, b } = await twoAgents();
  const [working, listening] = [await t.agent('working'), await t.agent('listening')];
  await activate(working, AI2AI);
  await b.call('check_agent_status', {});
  await ask(t, a, { policy: 'pre_operation', to: ['b', 'working', 'listening'] });
  await t.advance(16_000);
  await listening.call('get_ai_prompts', {});
  await t.advance(44_000);
  expect(t.events('request.opened').map(({ data }) => data)).toMatchObject([{}, { policy: 'health_check', to: 'b' }]);
  expect(t.events('agent.offline')).toMatchObject([{ agent: 'b' }]);
  await b.call('check_agent_status', {});
  expect(t.events('agent.online')).toMatchObject([{ agent: 'b' }]);
});

test('autonomy lets an unanswered approval proceed, but never a stop', async () => {
  const { t, a, b } = await twoAgents();
  const [ownLoop, theirLoop] = [await activate(a), await activate(b)];
  await t.operator.trpc.agents.setAutonomous.mutate({ name: 'a', autonomous: true });
  await t.operator.trpc.loops.update.mutate({ loopId: theirLoop.loopId, settings: { autonomous: true } });
  const requests = [
    await ask(t, a, { policy: 'approval' }),
    await ask(t, b, { policy: 'approval', loopId: theirLoop.loopId }),
    await ask(t, b, { policy: 'approval' }),
  ];
  await a.call('stop_loop', { loopId: ownLoop.loopId });
  await t.advance(120_000);
  expect(await Promise.all(requests.map(async ({ status }) => (await status()).decision))).toEqual([
    'proceed',
    'proceed',
    'abort',
  ]);
  expect((await ownLoop.status()).status).toBe('running');
});

test("an agent's stop holds the loop until an operator answers", async () => {
  const { t, a } = await twoAgents();
  const { loopId, ...loop } = await activate(a);
  const askToStop = async () => (await a.call('stop_loop', { loopId })).request.requestId;
  const requestId = await askToStop();
  expect(await askToStop()).toBe(requestId);
  await t.advance(100_000);
  expect(await loop.poll()).toMatchObject({ prompts: [], loop: { iteration: 1 } });
  await expect(a.call('answer_request', { requestId, answer: 'ok' })).rejects.toThrow(
    'No agent answers its own request',
  );
  expect(t.events('access.refused')).toMatchObject([{ actor: 'a', requestId }]);

  await t.operator.call('answer_request', { requestId, answer: 'deny' });
  expect((await loop.poll()).prompts).toMatchObject([{ iteration: 1 }]);
  await t.operator.call('answer_request', { requestId: await askToStop(), answer: 'approve' });
  expect((await loop.status()).status).toBe('stopped');
});

test('a stop request ends with its loop', async () => {
  const { t, a } = await twoAgents();
  const { loopId } = await activate(a);
  const { requestId } = (await a.call('stop_all_loops', {})).request;
  await t.operator.call('stop_loop', { loopId });
  expect((await a.call('get_request_status', { requestId })).request.decision).toBe('proceed');
});

test('a request that cannot be made or read says why', async () => {
  const { t, a, b } = await twoAgents();
  for (const [input, cause] of [
    [{ policy: 'approval', to: ['nobody'] }, 'No agent is named "nobody"'],
    [{ policy: 'approval', to: ['a'] }, 'No agent answers its own request'],
    [{ policy: 'pre_operation' }, 'needs "to"'],
    [{ policy: 'iteration' }, 'policy'],
    [{ policy: 'approval', timeout: 0 }, 'timeout'],
    [{ policy: 'approval', timeout: '5s' }, 'timeout'],
    [{ policy: 'approval', loopId: 'nope' }, 'No loop has the id'],
  ]) {
    await expect(ask(t, a, input)).rejects.toThrow(cause);
  }
  expect(t.events('request')).toEqual([]);
  await expect(a.call('get_request_status', { requestId: 'nope' })).rejects.toThrow('No request has the id');
  const { requestId } = await ask(t, a, { policy: 'approval' });
  await expect(b.call('get_request_status', { requestId })).rejects.toMatchObject({ code: 'forbidden' });
});

test("an operator's answer that decides nothing is not silence either", async () => {
  const { t, a } = await twoAgents();
  await t.operator.trpc.agents.setAutonomous.mutate({ name: 'a', autonomous: true });
  const { requestId, status } = await ask(t, a, { policy: 'approval' });
  await t.operator.call('answer_request', { requestId, answer: 'not in production, please' });
  await t.advance(120_000);
  expect((await status()).decision).toBe('abort');
});
