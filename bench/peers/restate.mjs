// Restate: a virtual object per loop, with a delayed call to itself as the timeout.
// State holds the latest reply; earlier ones stay in the journal (kept for a day by default).
// Superseded timeouts are not cancelled: each fires 30 s later as a no-op, a cost short runs miss.
// The server asks GitHub for its latest release on every start; it has no setting to stop that.
import fs from 'node:fs';
import { createServer } from 'node:http2';
import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { httpClient } from '../driver.mjs';
import { freePorts, launch, launchNode, Skip } from '../lib/procs.mjs';
import { announce, isMain } from '../lib/serve.mjs';
import { promptFor, TIMEOUT_MS } from '../lib/workload.mjs';

export const packages = ['@restatedev/restate-server', '@restatedev/restate-sdk'];

// The binary itself: the package's launcher script would add a Node process to the memory figures.
function serverBinary() {
  const name = `@restatedev/restate-server-${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/restate-server`);
  } catch {
    throw new Skip(`${name} is not installed`);
  }
}

export async function start(dataDir) {
  const [nodePort, adminPort, ingressPort] = await freePorts(3);
  fs.writeFileSync(
    path.join(dataDir, 'restate.toml'),
    `
    disable-telemetry = true
    listen-mode = "tcp"
    bind-ip = "127.0.0.1"
    advertised-host = "127.0.0.1"
    bind-address = "127.0.0.1:${nodePort}"
    advertised-address = "http://127.0.0.1:${nodePort}"
    default-num-partitions = ${availableParallelism()} # the default of 24 is slower on few cores
    log-filter = "warn"
    [admin]
    bind-address = "127.0.0.1:${adminPort}"
    disable-web-ui = true
    [ingress]
    bind-address = "127.0.0.1:${ingressPort}"
  `,
  );
  const server = launch(dataDir, serverBinary(), ['--no-logo', '--config-file', 'restate.toml']);
  const service = launchNode(dataDir, import.meta.url, [], { RESTATE_LOGGING: 'WARN' });
  const uri = `http://127.0.0.1:${await service.message()}`;
  const admin = httpClient(adminPort);
  const ingress = httpClient(ingressPort);
  await server.ready(() => admin.post('/deployments', { uri }));
  await admin.close();
  await server.ready(() => ingress.post('/Loop/probe/timeout', 0));
  return {
    pids: [server.pid, service.pid],
    createLoop: (loopId) => ingress.post(`/Loop/${loopId}/create`, {}),
    turn: (loopId, iteration, reply) => ingress.post(`/Loop/${loopId}/ack`, { iteration, reply }),
    async stop() {
      await ingress.close();
      await server.stop();
      await service.stop();
    },
  };
}

if (isMain(import.meta.url)) {
  // The SDK calls this, and Node 20 lacks it.
  Promise.withResolvers ??= () => {
    const result = {};
    result.promise = new Promise((resolve, reject) => Object.assign(result, { resolve, reject }));
    return result;
  };
  const restate = await import('@restatedev/restate-sdk');
  const waitingOn = async (ctx, iteration) => (await ctx.get('state'))?.iteration === iteration;
  function issue(ctx, iteration, reply) {
    ctx.set('state', { iteration, reply });
    ctx.objectSendClient(loop, ctx.key).timeout(iteration, restate.rpc.sendOpts({ delay: TIMEOUT_MS }));
    return promptFor(iteration, reply);
  }
  const loop = restate.object({
    name: 'Loop',
    handlers: {
      create: async (ctx, _input) => issue(ctx, 1, null),
      ack: async (ctx, { iteration, reply }) =>
        (await waitingOn(ctx, iteration)) ? issue(ctx, iteration + 1, reply) : { stale: true },
      timeout: async (ctx, iteration) =>
        (await waitingOn(ctx, iteration)) ? issue(ctx, iteration + 1, null).iteration : null,
    },
  });
  // Request/response mode: these handlers never wait, and it is quicker than a two-way stream.
  announce(createServer(restate.createEndpointHandler({ services: [loop], bidirectional: false })));
}
