// Times a backup and a prune of a generated store on the built product, and the acks that go on beside them.
// Usage: npx tsx bench/upkeep.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { launchServer } from '../e2e/support/server.ts';
import { activate } from '../server/testing/loops.ts';
import { generateStore } from './generate-store.ts';
import { percentile, timed } from './timing.ts';

const dataDir = mkdtempSync(join(tmpdir(), 'ackloop-'));
console.log('Generated', await generateStore(dataDir, { loops: 1000, events: 100_000, longest: 5000 }));
const server = await launchServer({ dataDir });
const loop = await activate(await server.agent('bench'));

async function acksDuring(name: string, work: Promise<unknown>): Promise<void> {
  let isOver = false;
  const workMs = timed(() => work.finally(() => (isOver = true)));
  const times: number[] = [];
  for (; !isOver; await sleep(5)) times.push(await timed(() => loop.ack({ agentResponse: 'done' })));
  const [p50, p99, max] = [0.5, 0.99, 1].map((share) => percentile(times, share).toFixed(1));
  console.log(`${name}: ${((await workMs) / 1000).toFixed(1)} s. An ack: p50 ${p50}, p99 ${p99}, max ${max} ms`);
}

const command = async (...args: string[]) => console.log((await server.cli(args, { reject: true })).stdout);

try {
  await acksDuring('Nothing else', sleep(3000));
  await acksDuring('Backup', command('backup', join(dataDir, 'backup.db')));
  await acksDuring('Prune', command('prune', '--older-than', '0s'));
} finally {
  await server.kill('SIGTERM');
  rmSync(dataDir, { recursive: true });
}
