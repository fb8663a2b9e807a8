import { Refusal } from '../../../core/refusal.ts';
import { type Client, refusalIn } from '../../client.ts';

/** The name on the client's token, which must be an agent's. */
export async function agentName(client: Client): Promise<string> {
  try {
    return (await client.trpc.connect.agent.query()).name;
  } catch (error) {
    if (refusalIn(error)?.code !== 'forbidden') throw refusalIn(error) ?? error;
    throw new Refusal(
      'forbidden',
      "This takes only an agent's token, never the operator's. Make one with: ackloop token NAME",
    );
  }
}
