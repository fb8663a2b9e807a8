import { expect, test } from 'vitest';
import { CLIENTS, headless } from './harness/clients.ts';
import { liveAgent, newsIn, promptIn } from './live-agent.ts';

/** A model that does as it is asked, and knows only what the CLI shows it. */
function diligentModel({ waitSeconds = undefined, onEmptyPoll = async (_loopId) => {}, ...settings }) {
  let loopId;
  let wasPolling = false;
  return async (turn) => {
    const news = newsIn(turn);
    const prompt = promptIn(news);
    const cursor = /"cursor\\*":\\*"([\w-]+)/.exec(news)?.[1];
    if (news.includes('actloop tidy up')) {
      return { tool: 'activate_infinite_loop', args: { message: 'actloop tidy up', ...settings } };
    }
    if (prompt) {
      ({ loopId } = prompt);
      wasPolling = false;
      const agentResponse = `Finished step ${prompt.iteration}.`;
      return { tool: 'acknowledge_agent_response', args: { ...prompt, agentResponse, cursor, waitSeconds } };
    }
    if (news.includes('exhausted')) return 'The loop has ended.';
    if (!cursor) return `Stuck on: ${news.slice(-1000)}`;
    if (wasPolling) await onEmptyPoll(loopId);
    wasPolling = true;
    return { tool: 'get_ai_prompts', args: { loopId, cursor, waitSeconds } };
  };
}

async function expectWholeRun(agent, client, iterations) {
  const { stdout, stderr, exitCode } = await agent.sandbox.run(headless[client], agent.firstMessage);
  expect(stdout, stderr).toContain('The loop has ended.');
  expect(exitCode).toBe(0);
  const { loopId } = agent.model.turns.map((turn) => promptIn(newsIn(turn))).find(Boolean);
  const history = await agent.historyOf(loopId);
  expect(history).toMatchObject(
    Array.from({ length: iterations }, (_, index) => ({
      outcome: 'acknowledged',
      prompt: expect.stringContaining(index === 0 ? 'tidy up' : `Finished step ${index}.`),
      replies: [{ text: `Finished step ${index + 1}.`, by: client }],
    })),
  );
}

test.each(CLIENTS)('%s runs five iterations over HTTP', async (client) => {
  await expectWholeRun(await liveAgent(client, [], diligentModel({ maxIterations: 5 })), client, 5);
});

test.each(CLIENTS)('%s runs five iterations over stdio', async (client) => {
  await expectWholeRun(await liveAgent(client, ['--stdio'], diligentModel({ maxIterations: 5 })), client, 5);
});

test('gemini sits through six empty polls', async () => {
  let emptyPolls = 0;
  async function onEmptyPoll(loopId) {
    if (++emptyPolls === 6) await agent.operator.call('force_next_iteration', { loopId });
  }
  const model = diligentModel({ maxIterations: 2, interval: 600_000, waitSeconds: 1, onEmptyPoll });
  const agent = await liveAgent('gemini', [], model);
  await expectWholeRun(agent, 'gemini', 2);
  expect(emptyPolls).toBe(6);
});
