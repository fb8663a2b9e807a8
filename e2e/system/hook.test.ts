import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '../../server/testing/test-server.ts';
import { TRANSCRIPT_LINES } from '../../server/testing/transcripts.ts';
import { launchServer } from '../support/server.ts';

const CONVERSATION_KEY = { claude: 'session_id', cursor: 'conversation_id', vscode: 'sessionId' };

async function conversation(client) {
  const server = await launchServer();
  onTestFinished(server.dispose);
  const agent = await server.agent(client);
  const file = join(temporaryFolder(), 'transcript.jsonl');
  const add = (role, text) => appendFileSync(file, `${JSON.stringify(TRANSCRIPT_LINES[client][role](text))}\n`);
  async function endTurn({ token = agent.token, input = {} } = {}) {
    const stdin = JSON.stringify({ [CONVERSATION_KEY[client]]: 'A', transcript_path: file, ...input });
    const { stdout, exitCode } = await server.cli(['hook', client], { input: stdin, env: { ACKLOOP_TOKEN: token } });
    expect(exitCode).toBe(0);
    return JSON.parse(stdout);
  }
  async function startLoop() {
    const { loop, marker } = await agent.call('activate_infinite_loop', { message: 'actloop tidy up' });
    add('user', 'actloop tidy up');
    add('agent', `Started, with ${marker}.`);
    return loop.loopId;
  }
  return { server, agent, add, endTurn, startLoop };
}

test.each([
  ['cursor', (answer) => answer.followup_message],
  ['vscode', (answer) => answer.hookSpecificOutput.reason],
])('%s is answered in its own form, through to stploop', async (client, textOf) => {
  const { agent, add, endTurn, startLoop } = await conversation(client);
  const loopId = await startLoop();
  add('hook', textOf(await endTurn()));
  add('agent', 'Swept.');
  expect(textOf(await endTurn())).toMatch(/# Iteration 2.*Swept\./s);
  add('user', 'How does stploop work?');
  expect(textOf(await endTurn())).toContain('delivered again');
  add('user', ' STPLOOP. ');
  expect(await endTurn()).toEqual({ systemMessage: expect.stringContaining('stopped') });
  expect((await agent.call('get_loop_status', { loopId })).loop.status).toBe('stopped');
});

test('it rides out a crash of the server, and lets the agent stop when the server stays away', async () => {
  const { server, add, endTurn, startLoop } = await conversation('claude');
  const loopId = await startLoop();
  add('hook', (await endTurn()).reason);
  const input = { last_assistant_message: 'Swept.' };
  await server.kill();
  expect(await endTurn({ input })).toEqual({ systemMessage: expect.stringContaining('No server is running') });

  const [{ reason }] = await Promise.all([endTurn({ input }), server.restart()]);
  expect(reason).toContain('# Iteration 2');
  const { iterations } = await server.operator.call('get_loop_history', { loopId });
  expect(iterations[0].replies).toMatchObject([{ text: 'Swept.' }]);
});

test('a conversation with no loop needs no server, token or transcript', async () => {
  const { server, add, endTurn } = await conversation('claude');
  await server.kill();
  expect(await endTurn({ token: '' })).toEqual({});
  add('user', 'stploop');
  expect(await endTurn({ token: '' })).toEqual({});
});

test('a turn that the user aborted in Cursor is not carried on', async () => {
  const { endTurn, startLoop } = await conversation('cursor');
  await startLoop();
  expect(await endTurn({ input: { status: 'aborted' } })).toEqual({});
});

test('a wrong token or input lets the agent stop, and says why', async () => {
  const { server, endTurn, startLoop } = await conversation('claude');
  await startLoop();
  for (const token of ['', server.operator.token])
    expect((await endTurn({ token })).systemMessage).toMatch(/an agent's.* token/);
  expect((await endTurn({ token: 'ack_unknown' })).systemMessage).toContain('unknown or revoked');
  expect(await server.cli(['hook', 'claude'], { input: 'oops' })).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('JSON'),
  });
});
