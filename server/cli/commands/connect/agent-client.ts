import { type Connection, readConnection, urlOf } from '../../../connect/connection.ts';
import { Refusal } from '../../../core/refusal.ts';
import { type Client, createClient, findServer, localDataDir, refusalIn } from '../../client.ts';

/** From the file, or else the environment. It is never the operator's token from the data directory. */
export function agentConnection(file: string | undefined): Connection {
  if (file !== undefined) return readConnection(file);
  const { ACKLOOP_TOKEN: token, ACKLOOP_URL: url } = process.env;
  if (token) return (url && findServer()) || { token, dataDir: localDataDir() };
  throw new Refusal(
    'invalid_input',
    "This needs an agent's token. Set ACKLOOP_TOKEN, or let ackloop connect set it up.",
  );
}

export const clientFor = (connection: Connection): Client =>
  createClient({ url: urlOf(connection), token: connection.token });

export const isUnreachable = (error: unknown): boolean =>
  refusalIn(error)?.code === 'unavailable' || error instanceof TypeError;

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
