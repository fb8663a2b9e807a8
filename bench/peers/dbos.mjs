// DBOS Transact on a private PostgreSQL cluster: a workflow per loop that publishes each prompt
// with setEvent and waits in recv. recv records its deadline just after the prompt is published,
// so the answer can leave a moment before the timeout is armed; recovery would arm it.
import { startJsonPeer } from '../driver.mjs';
import { withPostgres } from '../lib/postgres.mjs';
import { isMain, serveJson } from '../lib/serve.mjs';
import { promptFor, TIMEOUT_MS } from '../lib/workload.mjs';

export { prepare } from '../lib/postgres.mjs';
export const packages = ['@dbos-inc/dbos-sdk'];

export const start = (dataDir) =>
  withPostgres(dataDir, (DATABASE_URL) => startJsonPeer(dataDir, import.meta.url, { DATABASE_URL }));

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
