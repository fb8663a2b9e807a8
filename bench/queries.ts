// Times what the dashboard reads, over HTTP from the built product, on a large generated store.
// Usage: npx tsx bench/queries.ts [DATA_DIR], where a store from bench/generate-store.ts is reused, and is written to.
// BENCH_DATABASE_URL names a PostgreSQL copy of such a store, to time instead. Its operator's token is replaced.
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { followFeed } from '../e2e/support/feed.ts';
import { launchServer } from '../e2e/support/server.ts';
import { generateStore } from './generate-store.ts';
import { seededRandom } from './prose.ts';
import { memoryMiB, percentile, timed, timeRuns } from './timing.ts';

const RUNS = 40;
const RANDOM_SEARCHES = 500;
const HOUR = 3_600_000;

const [givenDir] = process.argv.slice(2);
const dataDir = givenDir ?? mkdtempSync(join(tmpdir(), 'ackloop-'));
const { BENCH_DATABASE_URL } = process.env;
if (!BENCH_DATABASE_URL && !existsSync(join(dataDir, 'ackloop.db')))
  console.log('Generated', await generateStore(dataDir));
const server = await launchServer({
  dataDir,
  env: { ACKLOOP_DATABASE_URL: BENCH_DATABASE_URL, ACKLOOP_OPERATOR_TOKEN: crypto.randomUUID() },
});
const { trpc } = server.operator;

function report(name: string, times: number[], targetMs?: number): void {
  const [p50, p95, max] = [0.5, 0.95, 1].map((share) => percentile(times, share).toFixed(1).padStart(7));
  const isMissed = targetMs !== undefined && percentile(times, 0.95) > targetMs;
  console.log(`${name.padEnd(60)} p50 ${p50}  p95 ${p95}  max ${max} ms${isMissed ? `  OVER ${targetMs}` : ''}`);
}

async function measure(targetMs: number, cases: Record<string, (run: number) => Promise<unknown>>): Promise<void> {
  for (const [name, query] of Object.entries(cases)) report(name, await timeRuns(RUNS, query), targetMs);
}

async function pagesAndSearches(): Promise<void> {
  console.log(`First query: ${(await timed(() => trpc.overview.query())).toFixed(0)} ms`);
  console.log(`First charts: ${(await timed(() => trpc.charts.query({ range: 'day' }))).toFixed(0)} ms`);
  const indexMs = await timed(() => trpc.audit.query({ search: 'test' }));
  console.log(`First search, which waits for the index: ${indexMs.toFixed(0)} ms`);

  const { loops, total } = await trpc.loopList.query({ order: 'oldest', limit: RUNS + 1 });
  const { loopId, iteration } = loops[0];
  const { requests } = await trpc.requestList.query({});
  const { lastId, lines } = await trpc.audit.query({ kinds: ['iteration.acknowledged'], order: 'asc', limit: RUNS });
  console.log(`${total} loops, ${lastId} events, the longest loop has ${iteration} iterations\n`);
  const early = Date.parse(lines[0].at) + HOUR;
  const audit = (filter: Parameters<typeof trpc.audit.query>[0]) => () => trpc.audit.query(filter);

  await measure(50, {
    overview: () => trpc.overview.query(),
    inbox: () => trpc.inbox.query(),
    'charts of a month': () => trpc.charts.query({ range: 'month' }),
    'loop list': () => trpc.loopList.query({}),
    'loop list, last pages by activity': (run) => trpc.loopList.query({ order: 'activity', cursor: total - 50 - run }),
    'loop list by cost, one agent': () => trpc.loopList.query({ order: 'cost', agent: 'agent-1' }),
    'loop list, search': () => trpc.loopList.query({ search: 'flaky test', order: 'activity' }),
    'pending acks': () => trpc.loopList.query({ pendingAck: true, order: 'activity' }),
    'one loop': (run) => trpc.loop.query({ loopId: loops[run].loopId }),
    'longest loop: conversation': (run) =>
      trpc.conversation.query({ loopId, before: Math.ceil(iteration / (run + 1)) }),
    'longest loop: a whole prompt': (run) => trpc.promptText.query({ loopId, iteration: iteration - run }),
    'longest loop: trends': () => trpc.trends.query({ loopId }),
    'longest loop: timeline': audit({ loopId }),
    'an old loop: timeline': (run) => trpc.audit.query({ loopId: loops[run + 1].loopId }),
    requests: () => trpc.requestList.query({}),
    'one request': (run) => trpc.request.query({ requestId: requests[run % requests.length].requestId }),
    agents: () => trpc.agentList.query(),
    audit: audit({}),
    'audit, deep page': (run) => trpc.audit.query({ cursor: Math.ceil(lastId / (run + 2)) }),
    'audit by agent': audit({ agent: 'agent-7' }),
    'audit by a rare actor and kind': audit({ actor: 'operator', kinds: ['loop.noted'] }),
    'audit by an early hour': audit({ from: early, to: early + HOUR }),
    'audit by family and early hour': audit({ kinds: ['iteration'], from: early, to: early + HOUR }),
    'audit by common values that never meet': audit({ actor: 'ackloop', kinds: ['iteration.acknowledged'] }),
  });
  await measure(200, {
    'search: a word in one reply': (run) => trpc.audit.query({ search: lines[run].excerpt?.text.slice(0, 8) }),
    'search: no match': audit({ search: 'zebra' }),
    'search: the commonest word': audit({ search: 'the' }),
    'search: the start of 1,000 words': audit({ search: 'con' }),
    'search: three words': audit({ search: 'flaky migration timeout' }),
    'search: a phrase': audit({ search: '"connection timeout"' }),
    'search: a common word and one that never occurs': audit({ search: 'the zebra' }),
    'search: the start of 1,000 words and one that never occurs': audit({ search: 'con zebra' }),
    'search: four common words and one that never occurs': audit({ search: 'the test with error zebra' }),
    'search: common words in a phrase that never occurs': audit({ search: '"the the to to and and the the"' }),
    'search: one word eight times': audit({ search: '"the the the the the the the the"' }),
    'search: a misquoted prompt': audit({
      search: '"if any part of the topic is still open, do the most valuable change"',
    }),
    'search: a misquoted prompt, oldest first': audit({
      search: '"make one focused change, check that it is still open and say what remains"',
      order: 'asc',
    }),
    'search in the longest loop': audit({ search: 'flaky parser', loopId }),
  });

  // Searches that nobody chose: runs of words from stored replies and prompts, as they stand and in reverse.
  const random = seededRandom(2);
  const upTo = (most: number) => Math.ceil(random() * most);
  const searches: string[] = [];
  while (searches.length < RANDOM_SEARCHES) {
    const prompt = await trpc.promptText.query({ loopId, iteration: upTo(iteration) });
    const all = prompt.match(/[a-z]+/g) ?? [];
    const words = all.splice(upTo(all.length - 12), upTo(12));
    const text = (random() < 0.5 ? words : words.reverse()).join(' ').slice(0, 190);
    searches.push(random() < 0.5 ? text : `"${text}"`);
  }
  const times = await timeRuns(searches.length, (run) => trpc.audit.query({ search: searches[run] }));
  report(`search: ${searches.length} at random, of 1 to 12 words`, times, 200);
}

async function acksAndExport(): Promise<void> {
  const agent = await server.agent('bench');
  const { loop } = await agent.call('activate_infinite_loop', { message: 'Activate Loop Command like benchmark' });
  let iteration = 0;
  const ack = () =>
    agent.call('acknowledge_agent_response', { loopId: loop.loopId, iteration: ++iteration, agentResponse: 'done' });
  async function paced(work: () => Promise<unknown>, goesOn: (count: number) => boolean) {
    const times: number[] = [];
    for (; goesOn(times.length); await sleep(30)) times.push(await timed(work));
    return times;
  }

  let onBatch = () => {};
  const nextBatch = () => new Promise<void>((resolve) => (onBatch = resolve));
  const feed = followFeed(server.operator, () => onBatch());
  await nextBatch();
  report(
    'an ack, until the feed brings it',
    await paced(
      () => Promise.all([nextBatch(), ack()]),
      (n) => n < 100,
    ),
    100,
  );
  await feed.close();
  report('an ack', await paced(ack, (count) => count < 100));

  const memory = [memoryMiB(server.pid)];
  const sampling = setInterval(() => memory.push(memoryMiB(server.pid)), 1000);
  let isExporting = true;
  const [exportMs, acks, pages] = await Promise.all([
    timed(async () => {
      const { exitCode } = await server.cli(['audit', '--format', 'csv'], { stdout: 'ignore' });
      if (exitCode !== 0) throw new Error('The export failed.');
      isExporting = false;
    }),
    paced(ack, () => isExporting),
    paced(
      () => trpc.audit.query({}),
      () => isExporting,
    ),
  ]);
  clearInterval(sampling);
  report('an ack during a full export', acks);
  report('the audit page during a full export', pages, 50);
  const tenths = memory.filter((_, index) => index % Math.ceil(memory.length / 10) === 0);
  console.log(`Full CSV export: ${(exportMs / 1000).toFixed(1)} s. The server's memory through it, in MiB: ${tenths}`);
}

try {
  await pagesAndSearches();
  await acksAndExport();
} finally {
  await server.kill('SIGTERM');
  if (!givenDir) rmSync(dataDir, { recursive: true });
}
