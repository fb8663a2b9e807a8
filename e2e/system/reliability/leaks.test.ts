// Counts the objects that are still reachable after a full collection, which does not depend on timing or load.
import { once } from 'node:events';
import { get, request, ServerResponse } from 'node:http';
import { queryObjects } from 'node:v8';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket } from 'ws';
import { Call } from '../../../server/api/tools/tool.ts';
import { AI2AI, activate } from '../../../server/testing/loops.ts';
import { addEvents, loopWith } from '../../../server/testing/scripted-loop.ts';
import { testServer } from '../../../server/testing/test-server.ts';
import { followFeed } from '../../support/feed.ts';

const CLIENTS = 30;
const many = (make) => Promise.all(Array.from({ length: CLIENTS }, make));
const authorized = ({ token }) => ({ headers: { authorization: `Bearer ${token}` } });

/** A few may stay, such as the last one that a kept-alive connection served. A leak would keep one a client. */
async function expectNoneKept() {
  const kept = () =>
    Math.max(...[Call, ServerResponse, AbortSignal].map((type) => queryObjects(type, { format: 'count' })));
  await expect.poll(kept, { interval: 250, timeout: 40_000 }).toBeLessThan(CLIENTS / 3);
}

async function subscriber(t) {
  const socket = new WebSocket(`${t.url.replace('http', 'ws')}/api/trpc`, authorized(t.operator));
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  socket.send(JSON.stringify({ id: 1, method: 'subscription', params: { path: 'feed' } }));
  await once(socket, 'message');
  return socket;
}

test.each([
  ['/api/call', (call) => call],
  ['/mcp', (params) => ({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })],
])('pollers of %s that vanish leave nothing behind, and pick nothing up', async (path, wrap) => {
  const t = await testServer();
  const agent = await t.agent('a');
  const loop = await activate(agent, AI2AI);
  await loop.ack({ iteration: 1 });
  const body = JSON.stringify(wrap({ name: 'get_ai_prompts', arguments: { loopId: loop.loopId, waitSeconds: 50 } }));
  const types = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
  const options = { method: 'POST', headers: { ...authorized(agent).headers, ...types } };
  const polls = await many(() =>
    request(t.url + path, options)
      .on('error', () => {})
      .end(body),
  );
  await expect.poll(() => t.server.waiting.size).toBe(CLIENTS);

  for (const poll of polls) poll.destroy();
  await expect.poll(() => t.server.waiting.size).toBe(0);
  await expectNoneKept();
  await t.advance(3000);
  expect((await loop.history())[1]).toMatchObject({ outcome: 'pending', deliveredAt: null });
  expect((await loop.poll()).prompts).toMatchObject([{ iteration: 2 }]);
});

test('subscribers that vanish leave nothing behind, even if no event follows', async () => {
  const t = await testServer();
  const sockets = await many(() => subscriber(t));
  const streams = await many(
    async () => (await once(get(`${t.url}/api/trpc/feed`, authorized(t.operator)), 'response'))[0],
  );
  expect(queryObjects(AbortSignal, { format: 'count' })).toBeGreaterThanOrEqual(2 * CLIENTS);
  for (const socket of sockets) socket.terminate();
  for (const stream of streams) stream.destroy();
  await expectNoneKept();
});

test('exports that are abandoned half-read leave nothing behind', async () => {
  const t = await testServer();
  await addEvents(t, 600, () => ({ reason: 'words '.repeat(2000) }));
  await many(async () => {
    const [response] = await once(get(`${t.url}/api/export?format=jsonl`, authorized(t.operator)), 'response');
    response.destroy();
  });
  await expectNoneKept();
});

test('a subscriber that stops reading holds up nobody, and is cut off before its backlog grows', async () => {
  const t = await testServer();
  const loopId = await loopWith(t.operator, 'long', 'x'.repeat(1 << 20));
  let newest = 0;
  onTestFinished(followFeed(t.operator, ({ lastId }) => (newest = lastId)).close);
  const stuck = await subscriber(t);
  stuck.pause();
  // Long answers fill the same queue as a night's events would.
  for (let id = 2; id < 60; id++) {
    stuck.send(JSON.stringify({ id, method: 'query', params: { path: 'replyText', input: { replyId: 1 } } }));
  }
  const { outcome } = await t.operator.call('acknowledge_agent_response', { loopId, iteration: 2 });
  expect(outcome).toBe('accepted');
  await expect.poll(() => newest).toBe(t.events().at(-1).id);
  // Only by writing does a client that reads nothing learn that its connection is gone.
  await expect.poll(() => stuck.pong() ?? stuck.readyState).not.toBe(WebSocket.OPEN);
});

test('finished loops and decided requests leave memory', async () => {
  const t = await testServer();
  const agent = await t.agent('a');
  const rowCounts = () => Object.entries(t.server.engine.world.tables).map(([name, { rows }]) => [name, rows.size]);
  const before = rowCounts();
  const loopIds = await many(() => loopWith(agent, 'tidy up', 'swept', 'mopped'));
  await agent.call('request_acknowledgment', { policy: 'approval', message: 'May I?', timeout: 1000 });
  await t.operator.call('stop_all_loops', {});
  for (const loopId of loopIds)
    await agent.call('acknowledge_agent_response', { loopId, iteration: 1, agentResponse: 'late' });
  await t.advance(62_000);
  expect(rowCounts()).toEqual(before);
});
