// The client: a keep-alive HTTP pool, and closed-loop load that checks every answer.
import { randomBytes } from 'node:crypto';
import { launchNode } from './lib/procs.mjs';
import { promptFor } from './lib/workload.mjs';

// Peer files import this module in their server process too, which should not pay for the client.
const isClient = !process.env.BENCH_SERVER;
const { Pool } = isClient ? await import('undici') : {};

const MAX_TURNS = 2_000_000; // per phase

export function httpClient(port, extraHeaders) {
  const headers = { 'content-type': 'application/json', ...extraHeaders };
  const pool = new Pool(`http://127.0.0.1:${port}`, { connections: 64, keepAliveTimeout: 30_000 });
  const send = (path, body) =>
    new Promise((resolve, reject) => {
      const chunks = [];
      let status;
      pool.dispatch(
        { method: 'POST', path, headers, body },
        {
          onRequestStart() {},
          onResponseStart: (_, statusCode) => {
            status = statusCode;
          },
          onResponseData: (_, chunk) => void chunks.push(chunk),
          onResponseError: (_, error) => reject(error),
          onResponseEnd() {
            const text = Buffer.concat(chunks).toString();
            if (status < 300) resolve(text);
            else reject(new Error(`POST ${path}: ${status} ${text}`));
          },
        },
      );
    });
  return {
    send,
    post: (path, value) => send(path, JSON.stringify(value)).then(JSON.parse),
    close: () => pool.destroy(),
  };
}

/** The peer interface for a module that calls `serveJson` when run as a program. */
export async function startJsonPeer(dataDir, url, env) {
  const server = launchNode(dataDir, url, [], env);
  const client = httpClient(await server.message());
  return {
    pids: [server.pid],
    createLoop: (loopId) => client.post('/create', { loopId }),
    turn: (loopId, iteration, reply) => client.post('/ack', { loopId, iteration, reply }),
    async stop() {
      await client.close();
      await server.stop();
    },
  };
}

// Random, so that an engine that compresses its log cannot make the replies vanish.
const replies = Array.from({ length: isClient ? 4096 : 0 }, () => randomBytes(768).toString('base64'));
let repliesSent = 0;

const isWorkloadText = (text, iteration, reply) => text === promptFor(iteration, reply).text;

function check({ isRightText = isWorkloadText }, loopId, prompt, iteration, reply) {
  if (prompt?.iteration !== iteration)
    throw new Error(`${loopId}: expected prompt ${iteration}, got ${prompt?.iteration}`);
  if (!isRightText(prompt.text, iteration, reply)) throw new Error(`${loopId}: prompt ${iteration} has the wrong text`);
}

/** Creates a loop and returns a function that takes its next turn. */
export async function openLoop(peer, loopId) {
  let iteration = 1;
  check(peer, loopId, await peer.createLoop(loopId), iteration, null);
  return async () => {
    const reply = replies[repliesSent++ % replies.length];
    check(peer, loopId, await peer.turn(loopId, iteration, reply), ++iteration, reply);
  };
}

/** Runs `count` loops flat out: a warm-up of half of `seconds`, then `seconds` measured. */
export async function load(peer, count, seconds) {
  const loops = await Promise.all(Array.from({ length: count }, (_, i) => openLoop(peer, `load${count}-${i}`)));
  const from = performance.now() + seconds * 500;
  let until = from + seconds * 1000;
  const latencies = [];
  await Promise.all(
    loops.map(async (turn) => {
      for (let began = performance.now(); began < until; ) {
        await turn();
        const ended = performance.now();
        if (ended >= from && ended <= until && latencies.push(ended - began) === MAX_TURNS) until = ended;
        began = ended;
      }
    }),
  );
  const sorted = Float64Array.from(latencies).sort();
  const percentile = (p) => sorted[Math.ceil(sorted.length * p) - 1];
  return {
    turns: sorted.length,
    turnsPerSecond: (sorted.length * 1000) / (until - from),
    p50Ms: percentile(0.5),
    p99Ms: percentile(0.99),
  };
}
