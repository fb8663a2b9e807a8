import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { AI2AI, activate } from '../../../server/testing/loops.ts';
import { followFeed } from '../../support/feed.ts';
import { mcpClient } from '../../support/mcp.ts';
import { Load } from './load.ts';
import { builtServer, databaseIn } from './support.ts';

test('SIGTERM answers the calls under way and those that wait, then exits cleanly', async () => {
  const server = await builtServer();
  const agent = await server.agent('a');
  const idle = await activate(agent, AI2AI);
  await agent.call('stop_loop', { loopId: idle.loopId });
  const mcp = await mcpClient(agent);
  onTestFinished(mcp.close);
  const polls = [idle.poll({ waitSeconds: 50 }), mcp.call('get_ai_prompts', { loopId: idle.loopId, waitSeconds: 50 })];
  await expect.poll(async () => (await server.operator.send('/metrics')).text()).toContain('ackloop_waiting_calls 2');
  await new Promise((resolve) => onTestFinished(followFeed(server.operator, resolve).close));
  const load = await Load.on(agent);
  onTestFinished(() => load.stop());
  await load.start().turns(3);

  const { exitCode, stderr } = await server.kill('SIGTERM');
  await load.stop();

  expect(exitCode).toBe(0);
  expect(await Promise.all(polls)).toMatchObject([{ prompts: [] }, { prompts: [] }]);
  expect(stderr).not.toContain('"level":"error"');
  expect(JSON.parse(stderr.split('\n').at(-1))).toMatchObject({ msg: 'shut down' });
  expect(readdirSync(server.dataDir).filter((name) => /^(server\.json|ackloop\.db-wal)$/.test(name))).toEqual([]);
  expect(load.checkStore(databaseIn(server.dataDir))).toEqual({ storedUnanswered: 0 });
  await server.restart();
  await load.start().turns(1);
});

test('a client that never finishes its request does not keep the server up', async () => {
  const server = await builtServer();
  const headers = { authorization: `Bearer ${server.operator.token}`, expect: '100-continue' };
  const stuck = request(`${server.url}/api/call`, { method: 'POST', headers });
  await once(stuck, 'continue');
  const cutOff = once(stuck, 'error');
  expect(await server.kill('SIGTERM')).toMatchObject({ exitCode: 0 });
  expect(await cutOff).toMatchObject([{ code: 'ECONNRESET' }]);
});
