// One Ackloop server on a private PostgreSQL cluster, through POST /api/call.
import * as ackloop from '../lib/ackloop.mjs';
import * as postgres from '../lib/postgres.mjs';

export const { packages } = ackloop;

export function prepare() {
  const { paths, versions } = postgres.prepare();
  return { paths: [...ackloop.prepare().paths, ...paths], versions };
}

export const start = (dataDir) =>
  postgres.withPostgres(dataDir, (url) => ackloop.startAckloop(dataDir, { env: { ACKLOOP_DATABASE_URL: url } }));
