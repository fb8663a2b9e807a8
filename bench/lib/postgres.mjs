// A private PostgreSQL cluster with default settings, the same for every peer that needs one.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { findProgram, freePorts, launch } from './procs.mjs';

const tool = (name) => path.join(path.dirname(findProgram('postgres', 'POSTGRES_BIN')), name);
const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();

export function prepare() {
  const dirs = fs.existsSync(tool('pg_config'))
    ? output(tool('pg_config'), '--bindir', '--pkglibdir', '--sharedir').split('\n')
    : [];
  return { paths: [tool('postgres'), ...dirs], versions: { postgres: output(tool('postgres'), '--version') } };
}

/** The peer that `startApp` makes from the cluster's URL, with the cluster's processes counted in. */
export async function withPostgres(dataDir, startApp) {
  // PostgreSQL refuses to run as root.
  const user = process.getuid() === 0 ? { uid: +output('id', '-u', 'nobody'), gid: +output('id', '-g', 'nobody') } : {};
  if (user.uid) fs.chownSync(dataDir, user.uid, user.gid);
  const password = randomUUID();
  fs.writeFileSync(path.join(dataDir, 'password'), password);
  const initArgs = ['-D', 'pg', '-U', 'bench', '-A', 'scram-sha-256', '--pwfile=password', '-E', 'UTF8', '--no-locale'];
  await launch(dataDir, tool('initdb'), initArgs, user).finished();

  const [port] = await freePorts(1);
  const serverArgs = ['-D', 'pg', '-h', '127.0.0.1', '-p', port, '-k', ''];
  const postgres = launch(dataDir, tool('postgres'), serverArgs, { ...user, stopSignal: 'SIGINT' });
  await postgres.ready(() =>
    output(tool('pg_isready'), '-h', '127.0.0.1', '-p', port, '-U', 'bench', '-d', 'postgres'),
  );

  const app = await startApp(`postgresql://bench:${password}@127.0.0.1:${port}/postgres`);
  return {
    ...app,
    pids: [postgres.pid, ...app.pids],
    async stop() {
      await app.stop();
      await postgres.stop();
    },
  };
}
