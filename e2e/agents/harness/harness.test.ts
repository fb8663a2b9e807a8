import { expect, test } from 'vitest';
import { CLIENTS } from './clients.ts';
import { startModel } from './model.ts';
import { createSandbox } from './sandbox.ts';

const headless = {
  claude: ['-p'],
  codex: ['exec', '--skip-git-repo-check', '-'],
  gemini: ['--skip-trust'],
  opencode: ['run'],
};

test.each(CLIENTS)('%s talks to the mock model', async (client) => {
  const model = await startModel(({ messages }) => `Heard ${/ping-\d+/.exec(JSON.stringify(messages))}`);
  const { stdout, stderr } = await createSandbox(client, model.url).run(headless[client], 'ping-7');
  expect(stdout, stderr).toContain('Heard ping-7');
});
