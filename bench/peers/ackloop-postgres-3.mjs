// Three Ackloop servers on one private PostgreSQL cluster, with the loops dealt out among them.
import fs from 'node:fs';
import path from 'node:path';
import { startAckloop } from '../lib/ackloop.mjs';
import { withPostgres } from '../lib/postgres.mjs';

export { packages, prepare } from './ackloop-postgres.mjs';

async function startServers(dataDir, url) {
  const servers = [];
  for (const name of ['a', 'b', 'c']) {
    fs.mkdirSync(path.join(dataDir, name));
    servers.push(await startAckloop(path.join(dataDir, name), { env: { ACKLOOP_DATABASE_URL: url } }));
  }
  const serverOf = new Map();
  return {
    pids: servers.flatMap(({ pids }) => pids),
    isRightText: servers[0].isRightText,
    createLoop(name) {
      serverOf.set(name, servers[serverOf.size % servers.length]);
      return serverOf.get(name).createLoop(name);
    },
    turn: (name, ...rest) => serverOf.get(name).turn(name, ...rest),
    stop: () => Promise.all(servers.map((server) => server.stop())),
  };
}

export const start = (dataDir) => withPostgres(dataDir, (url) => startServers(dataDir, url));
