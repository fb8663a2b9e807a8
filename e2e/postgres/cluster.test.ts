// Three built servers behind nginx, set up as docs/deploy.md says.
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from '@playwright/test';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { launchOptions } from '../../scripts/find-browser.ts';
import { runSql } from '../../server/testing/database.ts';
import { launchServer } from '../support/server.ts';
import { startNginx } from './support/nginx.ts';
import { closedPort } from './support/ports.ts';
import { startPostgres } from './support/postgres.ts';
import { ack } from './support/servers.ts';

const SEED = Number(process.env.CLUSTER_SEED ?? 1);
const FAULTS = Number(process.env.CLUSTER_FAULTS ?? 8);
const UNATTENDED_ITERATIONS = 3;

async function startCluster() {
  const postgres = await startPostgres();
  onTestFinished(postgres.dispose);
  const port = await closedPort();
  const env = {
    ACKLOOP_DATABASE_URL: postgres.url,
    ACKLOOP_PUBLIC_URL: `https://127.0.0.1:${port}`,
    ACKLOOP_OPERATOR_TOKEN: 'shared',
  };
  const servers = await Promise.all([1, 2, 3].map(() => launchServer({ env })));
  for (const server of servers) onTestFinished(server.dispose);
  const nginx = await startNginx(
    port,
    servers.map(({ url }) => url),
  );
  return { postgres, servers, nginx };
}

/** A browser that has signed in by this link, and shows a new loop. */
async function watchNewLoop({ operator }, signInLink: string) {
  const input = { kind: 'plain', topic: 'watched', settings: { ackTimeout: 3_600_000 } };
  const { loopId } = (await operator.trpc.loops.start.mutate(input)).loop;
  const browser = await chromium.launch(launchOptions());
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ ignoreHTTPSErrors: true });
  page.setDefaultTimeout(60_000);
  await page.goto(signInLink);
  await page.locator(`a[href*="${loopId}"]`).first().click();
  await page.getByRole('article', { name: 'Iteration 1', exact: true }).waitFor();
  return { page, loopId };
}

/** Agents that keep calling through nginx, and note every answer, until `stop`. */
function startLoad(nginx, token: string) {
  const answered = [];
  let isOver = false;

  async function insist(name: string, input: object) {
    for (;;) {
      const result = await nginx.call(token, name, input);
      if (result) return result;
      await sleep(30);
    }
  }
  const activate = (topic: string, settings: object) =>
    insist('activate_infinite_loop', { message: topic, aiToAi: false, ...settings });

  /** Sends each reply twice at once, which nginx deals out to different servers. */
  async function agent(ackTimeout: number, thinkMs: number) {
    let { loop, prompt } = await activate('attended', { ackTimeout });
    const { loopId } = loop;
    while (!isOver) {
      await sleep(thinkMs);
      const { iteration } = prompt;
      const input = { loopId, iteration, agentResponse: `reply ${iteration} of ${loopId}` };
      const results = await Promise.all([1, 2].map(() => insist('acknowledge_agent_response', input)));
      answered.push({ ...input, outcomes: results.map(({ outcome }) => outcome) });
      prompt = results[0].prompt;
    }
  }

  async function leaveDeadlines() {
    while (!isOver) {
      await activate('unattended', { ackTimeout: 300, maxIterations: UNATTENDED_ITERATIONS });
      await insist('request_acknowledgment', { policy: 'approval', message: 'unanswered', timeout: 1000 });
      await sleep(100);
    }
  }

  const steady = Array.from({ length: 8 }, () => agent(600_000, 0));
  const racingTheirTimeouts = [60, 80, 100, 120].map((thinkMs) => agent(100, thinkMs));
  const running = Promise.all([...steady, ...racingTheirTimeouts, leaveDeadlines()]);
  async function stop() {
    isOver = true;
    await running;
  }
  onTestFinished(stop);
  return { answered, stop };
}

/** Each fault takes up to two servers, the database, or both. */
const fault = fc
  .record({
    victims: fc.subarray([0, 1, 2], { maxLength: 2 }),
    database: fc.constantFrom(undefined, undefined, 'crash', 'clean'),
    afterMs: fc.integer({ min: 0, max: 500 }),
  })
  .filter(({ victims, database }) => victims.length > 0 || database !== undefined);

test('with servers killed and PostgreSQL restarted under load, nothing is lost and nothing happens twice', async () => {
  const { postgres, servers, nginx } = await startCluster();
  const sql = (text: string) => runSql(postgres.url, text);
  const { page, loopId: watched } = await watchNewLoop(servers[0], servers[0].signInLink);
  expect(await page.context().cookies()).toMatchObject([{ secure: true }]);

  const load = startLoad(nginx, (await servers[0].agent('ann')).token);
  for (const { victims, database, afterMs } of fc.sample(fault, { seed: SEED, numRuns: FAULTS, unbiased: true })) {
    const count = load.answered.length;
    await expect.poll(() => load.answered.length).toBeGreaterThan(count + 50);
    await sleep(afterMs);
    await Promise.all([...victims.map((index) => servers[index].kill()), database && postgres.stop(database)]);
    if (database) await postgres.start();
    await Promise.all(victims.map((index) => servers[index].restart()));
  }
  await load.stop();

  // Every deadline fires.
  await expect
    .poll(() => sql(`SELECT id FROM "Loop" WHERE title = 'unattended' AND status <> 'exhausted'`))
    .toEqual([]);
  await expect.poll(() => sql(`SELECT id FROM "Request" WHERE decision = 'pending'`)).toEqual([]);
  const timeouts = `SELECT DISTINCT count(*)::int FROM "Event" e JOIN "Loop" l ON l.id = e."loopId"
    WHERE l.title = 'unattended' AND e.kind = 'iteration.timed_out' GROUP BY l.id`;
  expect(await sql(timeouts)).toEqual([{ count: UNATTENDED_ITERATIONS }]);
  const decisions = `SELECT DISTINCT count(*)::int FROM "Event" WHERE kind = 'request.decided' GROUP BY "requestId"`;
  expect(await sql(decisions)).toEqual([{ count: 1 }]);

  // Every answered reply is stored once, on its own iteration.
  const stored = await sql('SELECT "loopId", number, text FROM "Reply" r JOIN "Iteration" i ON i.id = r."iterationId"');
  expect(stored.map(({ loopId, number, text }) => `${loopId} ${number} ${text}`).sort()).toEqual(
    load.answered.map(({ loopId, iteration, agentResponse }) => `${loopId} ${iteration} ${agentResponse}`).sort(),
  );
  expect(load.answered.filter(({ outcomes }) => !outcomes.includes('duplicate'))).toEqual([]);

  // Every iteration is issued once and closes once, and the log has no gap.
  const miscounted = `SELECT i."loopId", i.number FROM "Iteration" i
    LEFT JOIN "Event" e ON e."loopId" = i."loopId" AND e.iteration = i.number GROUP BY i.id
    HAVING count(*) FILTER (WHERE kind = 'iteration.issued') <> 1
      OR count(*) FILTER (WHERE kind IN ('iteration.acknowledged', 'iteration.timed_out')) <> (outcome <> 'pending')::int`;
  expect(await sql(miscounted)).toEqual([]);
  expect(await sql('SELECT count(*) = max(id) AS whole FROM "Event"')).toEqual([{ whole: true }]);

  // The page has found its way back to the feed.
  await ack(servers[1].operator, watched, 1, 'after the storm');
  await page.getByText('after the storm').first().waitFor();
}, 600_000);

test('a browser on one server sees the acks made on the others', async () => {
  const { servers } = await startCluster();
  const [own, ...others] = servers;
  const { page, loopId } = await watchNewLoop(own, own.signInLink.replace(new URL(own.signInLink).origin, own.url));
  for (const [index, other] of others.entries()) {
    await ack(other.operator, loopId, index + 1, `from server ${index + 2}`);
    await page
      .getByRole('article', { name: `Iteration ${index + 1}` })
      .getByText(`from server ${index + 2}`)
      .waitFor();
  }
});
