// Times the built dashboard in a real browser, on a large generated store.
// Usage: npx tsx bench/dashboard.ts [DATA_DIR], where a store from bench/generate-store.ts is reused, and is written to.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Page } from '@playwright/test';
import { launchServer } from '../e2e/support/server.ts';
import { launchOptions } from '../scripts/find-browser.ts';
import { generateStore } from './generate-store.ts';
import { percentile } from './timing.ts';

const LOADS = 10;
const RESTARTS = 5;
/** A new window of Chromium takes half a second of processor time to draw its own controls. */
const WINDOW_OPENS_MS = 1500;
const ACKS = 20;
const FLOOD = { loops: 10, eventsPerSecond: 1000, seconds: 6 };

const [givenDir] = process.argv.slice(2);
const dataDir = givenDir ?? mkdtempSync(join(tmpdir(), 'ackloop-'));
if (!existsSync(join(dataDir, 'ackloop.db'))) console.log('Generated', await generateStore(dataDir));
let server = await launchServer({ dataDir });
const browser = await chromium.launch(launchOptions());
const now = () => performance.timeOrigin + performance.now();

function report(name: string, times: number[], targetMs: number): void {
  const [p50, p95, max] = [0.5, 0.95, 1].map((share) => percentile(times, share).toFixed(0).padStart(5));
  const isMissed = percentile(times, 0.95) > targetMs;
  if (isMissed) process.exitCode = 1;
  console.log(`${name.padEnd(44)} p50 ${p50}  p95 ${p95}  max ${max} ms${isMissed ? `  OVER ${targetMs}` : ''}`);
}

/** Runs in the page. `whenShown` gives the time just after the first frame in which its condition holds. */
const PROBE = `window.whenShown = (holds) => new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    if (!holds()) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.timeOrigin + performance.now())));
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
});
window.usable = whenShown(() => document.querySelector('main :is(li, article)') && !document.querySelector('[aria-label=Loading]'));`;

/** Opens the path with an empty cache, and waits until all its data is on screen. */
async function open(path: string, pauseMs = 0): Promise<{ page: Page; usableMs: number }> {
  const context = await browser.newContext({ baseURL: server.url, viewport: { width: 1440, height: 900 } });
  await context.request.post('/api/trpc/session.signIn', { data: { token: server.operator.token } });
  await context.addInitScript(PROBE);
  const page = await context.newPage();
  await sleep(pauseMs);
  await page.goto(path, { waitUntil: 'commit' });
  return { page, usableMs: await page.evaluate('usable.then((at) => at - performance.timeOrigin)') };
}

async function openAfterRestart(path: string) {
  await server.kill('SIGTERM');
  server = await launchServer({ dataDir });
  return open(path, WINDOW_OPENS_MS);
}

async function timeLoads(name: string, loads: number, load: () => ReturnType<typeof open>): Promise<void> {
  const times: number[] = [];
  while (times.length < loads) {
    const { page, usableMs } = await load();
    times.push(usableMs);
    await page.context().close();
  }
  report(name, times, 1000);
}

async function startLoop() {
  const { loop } = await server.operator.trpc.loops.start.mutate({
    kind: 'plain',
    topic: 'benchmark',
    settings: { ackTimeout: 600_000 },
  });
  return loop;
}

async function ack(loop: { loopId: string; iteration: number }, agentResponse: string): Promise<void> {
  const { loopId } = loop;
  await server.operator.call('acknowledge_agent_response', { loopId, iteration: loop.iteration++, agentResponse });
}

/** From just before an ack is sent until the frame that shows it. */
async function timeAcks(name: string, path: string, loop: Parameters<typeof ack>[0]): Promise<void> {
  const { page } = await open(path);
  await sleep(1000);
  const times: number[] = [];
  for (let count = 0; count < ACKS; count++) {
    const reply = `Reply ${loop.iteration} of ${loop.loopId}`;
    const sign = path === '/' ? `acknowledge iteration ${loop.iteration + 1};` : reply;
    await page.evaluate(
      `void (window.shown = whenShown(() => document.querySelector('main').textContent.includes('${sign}')))`,
    );
    const sentAt = now();
    await ack(loop, reply);
    times.push((await page.evaluate<number>('shown')) - sentAt);
    await sleep(400);
  }
  report(`an ack on screen: ${name}`, times, 100);
  await page.context().close();
}

/** From a key press until the frame that shows its dialog, while the loops are acknowledged at a fixed rate. */
async function timeKeysInFlood(name: string, path: string, loops: Parameters<typeof ack>[0][]): Promise<void> {
  const { page } = await open(path);
  await sleep(1000);
  const lastEventId = async () => (await server.operator.trpc.overview.query()).audit.lastId;
  const [firstId, start] = [await lastEventId(), now()];
  const end = start + FLOOD.seconds * 1000;
  // A turn is two events: the ack and the next prompt.
  const turnMs = (2000 * FLOOD.loops) / FLOOD.eventsPerSecond;
  const flood = loops.map(async (loop) => {
    for (let due = start; due < end; due += turnMs) {
      if (due > now()) await sleep(due - now());
      await ack(loop, `Step **${loop.iteration}** is done. ${'The tests pass. '.repeat(60)}`);
    }
  });
  const times: number[] = [];
  while (now() < end) {
    await page.evaluate(`void (window.shown = whenShown(() => document.querySelector('[role=dialog]')))`);
    const pressedAt = now();
    await page.keyboard.press('?');
    times.push((await page.evaluate<number>('shown')) - pressedAt);
    await page.keyboard.press('Escape');
    await sleep(150);
  }
  await Promise.all(flood);
  const rate = Math.round((1000 * ((await lastEventId()) - firstId)) / (now() - start));
  // 200 ms is the usual bound of a good Interaction to Next Paint.
  report(`a key at ${rate} events/s: ${name}`, times, 200);
  await page.context().close();
}

try {
  const [longest] = (await server.operator.trpc.loopList.query({ order: 'oldest', limit: 1 })).loops;
  // A search waits for the index, which would otherwise be built beside the measurements.
  await server.operator.trpc.audit.query({ search: 'test' });
  const { audit, loops } = await server.operator.trpc.overview.query();
  const total = Object.values(loops).reduce((sum, count) => sum + count);
  console.log(`${total} loops, ${audit.lastId} events, the longest loop has ${longest.iteration} iterations\n`);

  const longestPath = `/loop?id=${longest.loopId}`;
  const pages = { home: '/', loops: '/loops', 'the longest loop': longestPath, audit: '/audit' };
  for (const [name, path] of Object.entries({ ...pages, 'a search': '/audit?search=flaky', requests: '/requests' })) {
    await timeLoads(`usable: ${name}`, LOADS, () => open(path));
  }

  await timeAcks('the longest loop', longestPath, longest);
  await timeAcks('audit', '/audit', longest);
  await timeAcks('home', '/', await startLoop());

  const flooded = [longest, ...(await Promise.all(Array.from({ length: FLOOD.loops - 1 }, startLoop)))];
  for (const [name, path] of Object.entries(pages)) await timeKeysInFlood(name, path, flooded);
  for (const [name, path] of Object.entries(pages)) {
    await timeLoads(`usable after a restart: ${name}`, RESTARTS, () => openAfterRestart(path));
  }
} finally {
  await browser.close();
  await server.kill('SIGTERM');
  if (!givenDir) rmSync(dataDir, { recursive: true });
}
