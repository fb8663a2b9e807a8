// Temporal's development server on a SQLite file, and one worker. A turn is a workflow Update,
// sent with the SDK's gRPC client; the timeout is a condition() timer. See temporal.workflow.mjs.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { connect } from 'node:net';
import { fileURLToPath } from 'node:url';
import { findProgram, freePorts, launch, launchNode } from '../lib/procs.mjs';
import { isMain } from '../lib/serve.mjs';

export const packages = ['@temporalio/client', '@temporalio/worker', '@temporalio/workflow'];

const taskQueue = 'loops';
const cli = () => findProgram('temporal', 'TEMPORAL_BIN');

// Bundling is a build step in production, and loading the client is not the server's cost.
export async function prepare(dataDir) {
  const version = execFileSync(cli(), ['--version'], { encoding: 'utf8' }).trim();
  await launchNode(dataDir, import.meta.url, ['bundle']).finished();
  await import('@temporalio/client');
  return { paths: [cli()], versions: { temporal: version } };
}

export async function start(dataDir) {
  const { Client, Connection, WithStartWorkflowOperation } = await import('@temporalio/client');
  const [port] = await freePorts(1);
  const address = `127.0.0.1:${port}`;
  const server = launch(
    dataDir,
    cli(),
    [
      'server',
      'start-dev',
      '--headless',
      '--ip',
      '127.0.0.1',
      '--port',
      port,
      '--db-filename',
      'temporal.db',
      '--sqlite-pragma',
      'journal_mode=WAL',
      '--sqlite-pragma',
      'synchronous=FULL',
      '--dynamic-config-value',
      'frontend.enableServerVersionCheck=false',
    ],
    { env: { TEMPORAL_VERSION_CHECK_DISABLED: '1' } },
  );
  // Probe with plain TCP first: a refused gRPC connection backs off for a second.
  await server.ready(() =>
    once(
      connect(port, '127.0.0.1').on('connect', function () {
        this.destroy();
      }),
      'connect',
    ),
  );
  const worker = launchNode(dataDir, import.meta.url, ['work', address]);
  await worker.message();
  const connection = await Connection.connect({ address });
  const { workflow } = new Client({ connection });
  return {
    pids: [server.pid, worker.pid],
    createLoop: (workflowId) =>
      workflow.executeUpdateWithStart('prompt', {
        startWorkflowOperation: new WithStartWorkflowOperation('loop', {
          workflowId,
          taskQueue,
          args: [1, null],
          workflowIdConflictPolicy: 'FAIL',
        }),
      }),
    turn: (loopId, iteration, reply) => workflow.getHandle(loopId).executeUpdate('ack', { args: [iteration, reply] }),
    async stop() {
      await connection.close();
      await worker.stop();
      await server.stop();
    },
  };
}

if (isMain(import.meta.url)) {
  const { bundleWorkflowCode, DefaultLogger, NativeConnection, Runtime, Worker } = await import('@temporalio/worker');
  const [mode, address] = process.argv.slice(2);
  if (mode === 'bundle') {
    const { code } = await bundleWorkflowCode({
      workflowsPath: fileURLToPath(new URL('temporal.workflow.mjs', import.meta.url)),
    });
    fs.writeFileSync('bundle.js', code);
  } else {
    Runtime.install({ logger: new DefaultLogger('WARN'), shutdownSignals: [] });
    const connection = await NativeConnection.connect({ address });
    const worker = await Worker.create({
      connection,
      taskQueue,
      workflowBundle: { codePath: 'bundle.js' },
      maxConcurrentWorkflowTaskExecutions: 100, // the defaults are slower with 64 loops
      maxConcurrentWorkflowTaskPolls: 32,
    });
    process.send('ready');
    await worker.run();
  }
}
