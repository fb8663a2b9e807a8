import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { DONE, folder, isRunning, repository, runsOn, SYSTEM_PATH } from '../../server/testing/respawn.ts';
import { ackloop } from '../support/server.ts';
import { twoServers } from './support/servers.ts';

test('a loop runs on the server that has its files, and another shows, stops and rolls it back', async () => {
  const { a, b } = await twoServers();
  const repo = repository();
  const run = await runsOn(a.operator)('echo edited > a.txt; echo Working; echo $$ > pid; sleep 60', {
    cwd: repo.root,
  });
  const { loopId } = run;
  const pid = await repo.pid('pid');
  const { runs, loops } = b.operator.trpc;
  const [{ attemptId }] = await run.attempts();
  await expect
    .poll(async () => (await runs.output.query({ attemptId })).steps)
    .toContainEqual({ type: 'output', text: 'Working\n' });
  expect((await loops.stop.mutate({ loopId })).stopped).toBe(true);
  expect(await isRunning(pid)).toBe(false);
  expect(await run.attempts()).toMatchObject([{ logFile: expect.stringContaining(a.dataDir) }]);
  expect((await runs.diff.query({ attemptId })).patch).toContain('+edited');
  await runs.rollback.mutate({ loopId, to: 0 });
  expect(repo.read('a.txt')).toBe('one\n');
});

test("a worker's calls may each reach a different server", async () => {
  const { a, b } = await twoServers();
  let calls = 0;
  const balancer = createServer((incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const onward = request([a, b][calls++ % 2].url + url, { method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  }).listen(0, '127.0.0.1');
  await once(balancer, 'listening');
  onTestFinished(() => void balancer.close());

  const work = folder();
  const { token } = await a.operator.trpc.agents.createToken.mutate({ name: 'builder', kind: 'worker' });
  const args = ['worker', '--url', `http://127.0.0.1:${balancer.address().port}`, '--token', token, '--dir', work.root];
  const worker = ackloop(args, { env: { PATH: SYSTEM_PATH, ACKLOOP_DATA: folder().root } });
  onTestFinished(async () => {
    worker.kill();
    await worker;
  });
  await once(worker.stdout, 'data');

  const run = await runsOn(b.operator)(DONE, {
    cwd: work.root,
    labels: ['builder'],
    checkCommand: 'test $ACKLOOP_ITERATION = 10',
  });
  expect((await run.settled()).status).toBe('completed');
  expect(await run.results()).toEqual(Array(10).fill('replied'));
});
