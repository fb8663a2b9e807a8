import { emptyDatabase } from '../../../server/testing/database.ts';
import { testServer } from '../../../server/testing/test-server.ts';

/** A server in this process, on the given database and by that database's clock. */
export const serverOn = (url: string) =>
  testServer({ env: { ACKLOOP_DATABASE_URL: url, ACKLOOP_OPERATOR_TOKEN: 'shared' }, realClock: true });

export async function twoServers() {
  const url = await emptyDatabase();
  const [a, b] = await Promise.all([serverOn(url), serverOn(url)]);
  return { url, a, b };
}

export const ack = (client, loopId: string, iteration: number, agentResponse: string) =>
  client.call('acknowledge_agent_response', { loopId, iteration, agentResponse });

export async function repliesOf(client, loopId: string): Promise<string[][]> {
  const { iterations } = await client.call('get_loop_history', { loopId, limit: 200 });
  return iterations.map(({ replies }) => replies.map(({ text }) => text));
}
