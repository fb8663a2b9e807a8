import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { execa } from 'execa';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { launchServer } from '../support/server.ts';

// The scenarios that need no fixture tools, prompts or resources.
const SCENARIOS = [
  'server-initialize',
  'ping',
  'logging-set-level',
  'completion-complete',
  'tools-list',
  'prompts-list',
  'resources-list',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

let server;
let proxy;

// The suite cannot send a token, so this adds one and passes all else on, Host and Origin included.
beforeAll(async () => {
  server = await launchServer();
  const { token } = await server.agent('conformance');
  proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const forwarded = request(server.url + incoming.url, { method: incoming.method, headers }, (answer) => {
      outgoing.writeHead(answer.statusCode, answer.headers).flushHeaders();
      answer.pipe(outgoing);
    });
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
});

afterAll(async () => {
  proxy.close().closeAllConnections();
  await server.dispose();
});

test.each(SCENARIOS)('MCP conformance: %s', async (scenario) => {
  const suite = ['--yes', '-p', 'node@22', '-p', '@modelcontextprotocol/conformance@0.1.16', 'conformance', 'server'];
  const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
  const { exitCode, all } = await execa({
    reject: false,
    all: true,
    cwd: server.dataDir,
  })`npx ${suite} --url ${url} --scenario ${scenario}`;
  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringMatching(/Passed: [1-9]\d*\/\d+, 0 failed/) });
});
