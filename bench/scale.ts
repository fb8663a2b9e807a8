// How the built product holds up with many loops, long loops, a large store and a dashboard open.
// Usage: npm --prefix bench run setup, then npx tsx bench/scale.ts [SCENARIO...]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import Database from 'better-sqlite3';
import { launchOptions } from '../scripts/find-browser.ts';
import { load, openLoop } from './driver.mjs';
import { generateStore } from './generate-store.ts';
import { httpFace, startAckloop } from './lib/ackloop.mjs';
import { stopAll } from './lib/procs.mjs';
import { cpuMs, memoryMiB, percentile, timed, timeRuns } from './timing.ts';

const LOOPS = 10_000;
const message = 'Activate Loop Command like wait';
const ms = (value: number) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

async function inParallel(count: number, work: () => Promise<unknown>): Promise<void> {
  let left = count;
  const worker = async () => {
    while (left-- > 0) await work();
  };
  await Promise.all(Array.from({ length: 64 }, worker));
}

async function throughput(dataDir: string, whileRunning = async (_server) => async () => {}): Promise<number> {
  const server = await startAckloop(dataDir);
  const close = await whileRunning(server);
  const { turnsPerSecond } = await load(server, 64, 5);
  await close();
  await server.stop();
  return Math.round(turnsPerSecond);
}

/** Alternates the two, since a machine's speed drifts. */
async function compare(name: string, folder: () => string, variant: () => Promise<number>): Promise<void> {
  const [plain, varied]: number[][] = [[], []];
  for (let round = 0; round < 3; round++) {
    plain.push(await throughput(folder()));
    varied.push(await variant());
  }
  const ratio = percentile(varied, 0.5) / percentile(plain, 0.5);
  console.log(
    `Turns a second ${name}: ${varied.join(', ')}; without: ${plain.join(', ')}; medians' ratio ${ratio.toFixed(2)}`,
  );
}

const scenarios: Record<string, (folder: () => string) => Promise<void>> = {
  async waiting(folder) {
    const dataDir = folder();
    const server = await startAckloop(dataDir);
    const [pid] = server.pids;
    await inParallel(LOOPS, () => server.agent.call('activate_infinite_loop', { message, ackTimeout: 3_600_000 }));
    await sleep(10_000);
    const before = cpuMs(pid);
    await sleep(20_000);
    console.log(`${LOOPS} loops waiting: ${((cpuMs(pid) - before) / 200).toFixed(2)}% CPU, ${memoryMiB(pid)} MiB`);
    process.kill(pid, 'SIGKILL');
    await server.stop();
    const restart = await timed(async () => (await openLoop(await startAckloop(dataDir), 'first'))());
    console.log(`From restart after kill -9 to the first turn: ${ms(restart)}`);
  },

  async timeouts(folder) {
    const dataDir = folder();
    const server = await startAckloop(dataDir);
    const deadlines = new Map<string, number>();
    await inParallel(LOOPS, async () => {
      const { prompt } = await server.agent.call('activate_infinite_loop', { message, ackTimeout: 20_000 });
      deadlines.set(prompt.loopId, Date.parse(prompt.deadline));
    });
    // A timeout counts once another process can see its commit.
    const store = new Database(join(dataDir, 'ackloop.db'), { readonly: true });
    const newer = store.prepare("SELECT id, loopId FROM Event WHERE id > ? AND kind = 'iteration.timed_out'");
    const delays: number[] = [];
    for (let after = LOOPS * 2; delays.length < LOOPS; await sleep(1)) {
      const events = newer.all(after) as { id: number; loopId: string }[];
      for (const { loopId } of events) delays.push(Date.now() - (deadlines.get(loopId) ?? Number.NaN));
      after = events.at(-1)?.id ?? after;
    }
    store.close();
    const spread = Math.max(...deadlines.values()) - Math.min(...deadlines.values());
    console.log(
      `${LOOPS} timeouts within ${ms(spread)}, late by: p50 ${ms(percentile(delays, 0.5))}, p99 ${ms(percentile(delays, 0.99))}`,
    );
  },

  async long(folder) {
    const server = await startAckloop(folder());
    // Another loop warms the server up, so that the first turns are not slow for that reason.
    await timeRuns(10_000, await openLoop(server, 'warm-up'));
    const turn = await openLoop(server, 'long');
    for (let reached = 0; reached <= 100_000; reached += 1000) {
      const times = await timeRuns(1000, turn);
      if (reached % 25_000 > 0) continue;
      console.log(
        `1,000 turns from iteration ${reached + 1}: p50 ${ms(percentile(times, 0.5))}, ${memoryMiB(server.pids[0])} MiB`,
      );
    }
  },

  async request(folder) {
    const { agent, port, operatorHeaders } = await startAckloop(folder());
    const operator = httpFace(port, operatorHeaders);
    const times: number[] = [];
    let cursor: string | undefined;
    for (let run = 0; run < 1000; run++) {
      const waiting = agent.call('get_ai_prompts', { waitSeconds: 10, cursor });
      await sleep(5);
      const input = { policy: 'pre_operation', to: ['bench'], message: 'restarting' };
      times.push(await timed(() => Promise.all([waiting, operator.call('request_acknowledgment', input)])));
      const received = await waiting;
      cursor = received.cursor;
      await agent.call('answer_request', { requestId: received.messages[0].requestId, answer: 'ok' });
    }
    console.log(
      `From sending a request to a waiting agent having it: p50 ${ms(percentile(times, 0.5))}, p99 ${ms(percentile(times, 0.99))}`,
    );
  },

  async watched(folder) {
    async function openDashboard({ operator }) {
      const browser = await chromium.launch(launchOptions());
      const page = await browser.newPage();
      await page.goto((await operator.post('/api/trpc/session.link', {})).result.data, { waitUntil: 'networkidle' });
      await sleep(2000);
      return () => browser.close();
    }
    await compare('with the home page open in Chromium on the same machine', folder, () =>
      throughput(folder(), openDashboard),
    );
  },

  async large(folder) {
    const dataDir = folder();
    const { iterations } = await generateStore(dataDir, { events: 2_300_000 });
    await compare(`on a store of ${iterations} iterations`, folder, () => throughput(dataDir));
  },
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(scenarios);
for (const name of names) {
  if (!Object.hasOwn(scenarios, name)) throw new Error(`The scenarios are: ${Object.keys(scenarios).join(', ')}`);
  const parent = mkdtempSync(join(tmpdir(), 'ackloop-bench-'));
  try {
    await scenarios[name](() => mkdtempSync(join(parent, 'data-')));
  } finally {
    await stopAll();
    rmSync(parent, { recursive: true });
  }
}
process.exit();
