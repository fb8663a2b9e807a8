// A morning's worth of loops and requests, in every state that the dashboard draws.
const HOUR = 3_600_000;

const REPLIES = [
  'Profiled the import. 71% of the time goes to `parseRow`, which compiles its date pattern on every call.',
  `Hoisted the pattern and added a benchmark.

\`\`\`diff
-  const match = new RegExp(DATE).exec(cell);
+  const match = DATE_PATTERN.exec(cell);
\`\`\`

| rows | before | after |
|---|---|---|
| 10,000 | 1.9 s | 0.6 s |
| 1,000,000 | 188 s | 57 s |`,
  `Rows are now written in batches of 500, inside one transaction:

\`\`\`ts
for await (const batch of chunks(rows, 500)) {
  await store.insertMany(batch); // one round trip
}
\`\`\`

- [x] Batch the inserts
- [ ] Stream the file instead of reading it whole`,
];

export async function seedScenario(server) {
  const { trpc } = server.operator;
  const agents = {};
  for (const name of ['claude', 'codex', 'gemini']) agents[name] = await server.agent(name);

  async function start(name, topic, replies, { kind = 'plain', done = false, ...settings } = {}) {
    const { loop } = await trpc.loops.start.mutate({
      kind,
      topic,
      settings: { agent: name, ackTimeout: HOUR / 2, ...settings },
    });
    const { loopId } = loop;
    await agents[name].call('get_ai_prompts', { loopId });
    for (const [index, agentResponse] of replies.entries()) {
      await agents[name].call('acknowledge_agent_response', { loopId, iteration: index + 1, agentResponse, done });
    }
    return loopId;
  }

  const stopped = await start('gemini', 'Try the new bundler on the admin app', [
    'It builds, but source maps are off by one line.',
  ]);
  await trpc.loops.stop.mutate({ loopId: stopped, reason: 'we are keeping the present bundler' });
  const completed = await start(
    'codex',
    'Remove the deprecated v1 endpoints and verify',
    ['All 14 routes are gone, with their tests and docs.'],
    { done: true },
  );
  await trpc.loops.confirm.mutate({ loopId: completed });
  const exhausted = await start(
    'claude',
    'Tidy the error messages of the CLI',
    ['Rewrote 23 messages to name the cause and the next step.'],
    { maxIterations: 1 },
  );
  const claiming = await start(
    'codex',
    'Move sessions from cookies to the token store and verify',
    ['Sessions now live in the token store, and old cookies are migrated on first use.'],
    { done: true },
  );
  const paused = await start('gemini', 'Translate the onboarding emails', []);
  await trpc.loops.pause.mutate({ loopId: paused, reason: 'the source text is still changing' });
  const stalled = await start('gemini', 'Watch the staging deploy and report regressions', [], { ackTimeout: 1 });
  const working = await start('codex', 'Raise test coverage of the billing module', [], { kind: 'ai2ai' });
  await agents.codex.call('report_progress', { loopId: working, note: 'Writing cases for prorated refunds.' });
  const running = await start('claude', 'Make the CSV import ten times faster', REPLIES);
  await trpc.loops.note.mutate({ loopId: running, text: 'Keep memory flat: some customers upload 2 GB files.' });

  const ask = async (from, request) =>
    (await from.call('request_acknowledgment', { timeout: HOUR / 4, ...request })).request.requestId;
  const denied = await ask(agents.gemini, { policy: 'approval', message: 'Force-push the rebased branch to main?' });
  await trpc.requests.answer.mutate({ requestId: denied, answer: 'deny', reason: 'open a pull request instead' });
  const toAgents = await ask(server.operator, {
    policy: 'pre_operation',
    message: 'Restarting the staging database',
    to: ['claude', 'codex', 'gemini'],
  });
  await agents.claude.call('answer_request', { requestId: toAgents, answer: 'ready' });
  await agents.codex.call('answer_request', { requestId: toAgents, answer: 'not ready' });
  const approval = await ask(agents.claude, {
    policy: 'approval',
    loopId: running,
    message: 'Drop the unused index on import_rows? It slows every insert by a third.',
  });

  return {
    agents,
    loops: { stopped, completed, exhausted, claiming, paused, stalled, working, running },
    requests: { denied, toAgents, approval },
  };
}
