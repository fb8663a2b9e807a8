import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { completion, MODEL_FAULTS, startModelServer } from '../../server/testing/model-server.ts';
import { launchServer } from '../support/server.ts';

test('with a server that repeats every key, none reaches the log, the store or the dashboard', async () => {
  const answers = [...Object.values(MODEL_FAULTS), (key) => completion(`Mop with ${key}.`, 0.01)];
  const keys = answers.map((_, index) => `sk-or-secret-${index}`);
  const { url, calls } = await startModelServer(({ key }) => answers[keys.indexOf(key)](key));
  const server = await launchServer({
    env: { ACKLOOP_MODEL_URL: url, MODEL: 'big', OPENROUTER_API_KEY: keys.join(), OPENAI_LOG: 'debug' },
  });
  onTestFinished(server.dispose);

  const { operator } = server;
  const { loopId } = (await operator.trpc.loops.start.mutate({ kind: 'plain', topic: 'tidy up' })).loop;
  const result = await operator.call('acknowledge_agent_response', {
    loopId,
    agentResponse: 'Swept.',
    waitSeconds: 50,
  });
  expect(result.prompt).toMatchObject({ writer: 'big', text: expect.stringContaining('Mop with [key].') });
  expect(calls.map(({ key }) => key)).toEqual(keys);

  const audit = (await server.cli(['audit'])).stdout;
  expect(audit).toContain('Bad key [key]');
  const shown = JSON.stringify([
    await operator.trpc.connect.strategies.query(),
    await operator.trpc.session.status.query(),
  ]);
  const { stdout, stderr } = await server.kill();
  expect(stdout).toContain(`will be sent to ${new URL(url).origin}`);
  const files = readdirSync(server.dataDir, { withFileTypes: true }).filter((entry) => entry.isFile());
  const stored = files.map(({ name }) => readFileSync(join(server.dataDir, name), 'latin1'));
  expect([audit, shown, stdout, stderr, ...stored].filter((text) => text.includes('sk-or-secret'))).toEqual([]);
});
