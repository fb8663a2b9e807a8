import { expect, test } from 'vitest';
import { CLIENTS, headless } from './clients.ts';
import { startModel } from './model.ts';
import { createSandbox } from './sandbox.ts';

test.each(CLIENTS)('%s talks to the mock model', async (client) => {
  const model = await startModel(({ messages }) => `Heard ${/ping-\d+/.exec(JSON.stringify(messages))}`);
  const { stdout, stderr } = await createSandbox(client, model.url).run(headless[client], 'ping-7');
  expect(stdout, stderr).toContain('Heard ping-7');
});
