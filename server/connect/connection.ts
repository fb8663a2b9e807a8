import { readFileSync } from 'node:fs';
import { Refusal } from '../core/refusal.ts';
import { findLocalServer } from '../data-directory.ts';

/** An agent's token and its server. A local one is named by its directory, and so is found again on a new port. */
export type Connection = { readonly token: string } & ({ readonly url: string } | { readonly dataDir: string });

export function readConnection(file: string): Connection {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    throw new Refusal('invalid_input', `Cannot read the connection ${file}. Run ackloop connect again.`);
  }
}

export function urlOf(connection: Connection): string {
  if ('url' in connection) return connection.url;
  const server = findLocalServer(connection.dataDir);
  if (server) return server.url;
  throw new Refusal('unavailable', `No server is running on ${connection.dataDir}.`);
}
