import { once } from 'node:events';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { WebSocket } from 'ws';
import { createClient } from '../cli/client.ts';
import { PLAIN } from '../testing/loops.ts';
import { testServer } from '../testing/test-server.ts';

const START = JSON.stringify({ name: 'activate_infinite_loop', arguments: { message: PLAIN } });

async function statusOf(t, path, headers) {
  const [response] = await once(request(t.url + path, { method: 'POST', headers }).end(START), 'response');
  expect(response.headers['access-control-allow-origin']).toBeUndefined();
  return response.resume().statusCode;
}

async function signIn(t) {
  const link = await t.operator.trpc.session.link.mutate();
  const setCookie = (await fetch(link, { redirect: 'manual' })).headers.get('set-cookie');
  return { link, setCookie, cookie: setCookie.split(';')[0] };
}

test('without a token nothing but health is open, and a 401 shows how to call', async () => {
  const t = await testServer();
  for (const path of ['/api/call', '/mcp', '/api/trpc/loops.start']) {
    expect(await statusOf(t, path, { 'content-type': 'application/json' }), path).toBe(401);
  }
  expect((await (await fetch(`${t.url}/api/call`)).json()).error.message).toContain(`curl -H "Authorization: Bearer`);
  expect((await fetch(`${t.url}/health`)).status).toBe(200);
});

test('a foreign host or origin is refused, even with a token or a cookie', async () => {
  const t = await testServer({ env: { ACKLOOP_PUBLIC_URL: 'https://loops.example.com' } });
  const authorization = `Bearer ${t.operator.token}`;
  for (const foreign of [
    { host: 'other.example.com' },
    { origin: 'https://other.example.com' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ]) {
    for (const path of ['/api/call', '/mcp', '/api/trpc/loops.start']) {
      expect(await statusOf(t, path, { authorization, ...foreign })).toBe(403);
    }
  }
  expect(t.events('loop')).toEqual([]);
  expect(await statusOf(t, '/api/call', { authorization, origin: t.url })).toBe(200);
  expect(
    await statusOf(t, '/api/call', { authorization, host: 'loops.example.com', origin: 'https://loops.example.com' }),
  ).toBe(200);
});

test('a sign-in link works once, and signing out ends the session and its socket', async () => {
  const t = await testServer();
  const { link, setCookie, cookie } = await signIn(t);
  expect(setCookie).toMatch(/HttpOnly.*SameSite=Strict/);
  expect((await fetch(link, { redirect: 'manual' })).headers.get('location')).toBe('/?signin=expired');
  expect(await statusOf(t, '/api/call', { cookie })).toBe(200);

  const socketUrl = `${t.url.replace('http', 'ws')}/api/trpc`;
  await expect(once(new WebSocket(socketUrl), 'open')).rejects.toThrow('401');
  await expect(
    once(new WebSocket(socketUrl, { headers: { cookie }, origin: 'http://127.0.0.1:1' }), 'open'),
  ).rejects.toThrow('403');
  const socket = new WebSocket(socketUrl, { headers: { cookie } });
  await once(socket, 'open');
  const closed = once(socket, 'close');
  await statusOf(t, '/api/trpc/session.signOut', { cookie, 'content-type': 'application/json' });
  await closed;
  expect(await statusOf(t, '/api/call', { cookie })).toBe(401);
});

test("a link expires in a day, and neither its code nor a session's secret is a bearer token", async () => {
  const t = await testServer();
  const { cookie } = await signIn(t);
  const link = await t.operator.trpc.session.link.mutate();
  for (const token of [new URL(link).searchParams.get('code'), cookie.split('=')[1]]) {
    await expect(createClient({ url: t.url, token }).call('list_active_loops', {})).rejects.toMatchObject({
      code: 'unauthorized',
    });
  }
  t.clock.jump(24 * 3_600_000);
  await t.server.engine.sync();
  expect((await fetch(link, { redirect: 'manual' })).headers.get('set-cookie')).toBeNull();
});

test('revoking a token also ends the call that is waiting with it', async () => {
  const t = await testServer();
  const agent = await t.agent('a');
  const waiting = agent.call('get_ai_prompts', { waitSeconds: 50 }).catch((refusal) => refusal.code);
  await expect.poll(() => t.server.waiting.size).toBe(1);
  await t.operator.trpc.agents.revokeTokens.mutate({ name: 'a' });
  await t.operator.trpc.loops.start.mutate({ kind: 'ai2ai', topic: 'secret', settings: { agent: 'a' } });
  expect(await waiting).toBe('unauthorized');
});

test('no secret is stored in the clear, and the files that hold one are private', async () => {
  const t = await testServer();
  const secrets = [(await t.agent('a')).token, (await signIn(t)).cookie.split('=')[1], t.operator.token];
  for (const name of readdirSync(t.dataDir).filter((file) => file.startsWith('ackloop.db'))) {
    const stored = readFileSync(join(t.dataDir, name), 'latin1');
    expect(secrets.filter((secret) => stored.includes(secret))).toEqual([]);
  }
  expect(statSync(join(t.dataDir, 'server.json')).mode & 0o777).toBe(0o600);
});
