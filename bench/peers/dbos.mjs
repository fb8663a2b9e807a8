// DBOS Transact on a private PostgreSQL cluster: a workflow per loop that publishes each prompt
// with setEvent and waits in recv. recv records its deadline just after the prompt is published,
// so the answer can leave a moment before the timeout is armed; recovery would arm it.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { startJsonPeer } from '../driver.mjs';
import { findProgram, freePorts, launch } from '../lib/procs.mjs';
import { isMain, serveJson } from '../lib/serve.mjs';
import { promptFor, TIMEOUT_MS } from '../lib/workload.mjs';

export const packages = ['@dbos-inc/dbos-sdk'];

const tool = (name) => path.join(path.dirname(findProgram('postgres', 'POSTGRES_BIN')), name);
const output = (program, ...args) => execFileSync(program, args, { encoding: 'utf8' }).trim();

export function prepare() {
  const dirs = fs.existsSync(tool('pg_config'))
    ? output(tool('pg_config'), '--bindir', '--pkglibdir', '--sharedir').split('\n')
    : [];
  return { paths: [tool('postgres'), ...dirs], versions: { postgres: output(tool('postgres'), '--version') } };
}

export async function start(dataDir) {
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

  const app = await startJsonPeer(dataDir, import.meta.url, {
    DATABASE_URL: `postgresql://bench:${password}@127.0.0.1:${port}/postgres`,
  });
  return {
    ...app,
    pids: [postgres.pid, ...app.pids],
    async stop() {
      await app.stop();
      await postgres.stop();
    },
  };
}

if (isMain(import.meta.url)) {
  const { DBOS } = await import('@dbos-inc/dbos-sdk');
  const loop = DBOS.registerWorkflow(
    async () => {
      for (let iteration = 1, reply = null; ; iteration++) {
        await DBOS.setEvent(`prompt-${iteration}`, promptFor(iteration, reply));
        reply = await DBOS.recv(`ack-${iteration}`, { timeoutSeconds: TIMEOUT_MS / 1000 });
      }
    },
    { name: 'loop' },
  );

  DBOS.setConfig({
    name: 'bench',
    systemDatabaseUrl: process.env.DATABASE_URL,
    systemDatabasePoolSize: 30, // the default of 10 is slower with 64 loops
    notificationCoalesceMs: 1, // the default of 10 can delay getEvent by that much
    enableOTLP: false,
    logLevel: 'error',
  });
  await DBOS.launch();
  serveJson({
    async create({ loopId }) {
      await DBOS.startWorkflow(loop, { workflowID: loopId })();
      return DBOS.getEvent(loopId, 'prompt-1');
    },
    async ack({ loopId, iteration, reply }) {
      await DBOS.send(loopId, reply, `ack-${iteration}`);
      return DBOS.getEvent(loopId, `prompt-${iteration + 1}`);
    },
  });
}
