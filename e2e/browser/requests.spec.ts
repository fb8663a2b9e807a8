import { button, expect, iteration, loopOf, region, row, startLoop, submit, test } from './support/test.ts';

test('the operator approves one request, denies another, and sends a claim of done back', async ({
  page,
  mcpAgent,
}) => {
  const agent = await mcpAgent('claude');
  const ask = async (message) => (await agent.call('request_acknowledgment', { policy: 'approval', message })).request;
  const decisionOn = async ({ requestId }) => (await agent.call('get_request_status', { requestId })).request;
  const icon = page.locator('link[rel=icon]');
  await page.goto('/');
  await expect(icon).toHaveAttribute('href', '/icon.svg');

  const { loopId } = (await agent.call('activate_infinite_loop', { message: 'actloop port the tests and verify' }))
    .loop;
  await agent.call('acknowledge_agent_response', { loopId, iteration: 1, agentResponse: 'All ported', done: true });
  const [migration, push] = [await ask('Run the migration?'), await ask('Force-push to main?')];
  const needs = region(page, 'Needs you');
  await expect(needs.getByRole('listitem')).toHaveText([/Run the migration/, /Force-push/, /Claims done.*All ported/]);
  await expect(page).toHaveTitle('(3) Home · Ackloop');
  await expect(icon).toHaveAttribute('href', '/icon-attention.svg');

  await button(row(needs, 'Force-push'), 'Deny').click();
  await submit(page, 'Deny', { Reason: 'open a pull request' });
  await button(row(needs, 'Run the migration'), 'Approve').click();
  await submit(page, 'Approve');
  expect(await decisionOn(push)).toMatchObject({ decision: 'abort', reason: 'open a pull request' });
  expect(await decisionOn(migration)).toMatchObject({ decision: 'proceed', timedOut: false });

  await button(needs, 'Send back').click();
  await submit(page, 'Send back', { Note: 'The Windows tests are missing' });
  const { prompts } = await agent.call('get_ai_prompts', { loopId });
  expect(prompts[0].text).toContain('The Windows tests are missing');
  await expect(needs).toContainText('Nothing needs you');
  await expect(page).toHaveTitle('Home · Ackloop');

  await page.getByRole('link', { name: 'port the tests' }).click();
  await expect(iteration(page, 2)).toContainText('Note from the operatorThe Windows tests are missing');
  await agent.call('acknowledge_agent_response', { loopId, iteration: 2, agentResponse: 'Those too', done: true });
  await button(page, 'Confirm done').click();
  await submit(page, 'Confirm done');
  await expect(region(page, 'Now')).toContainText('Completed');
});

test("an agent's stop waits for the operator, and a reply under review for a Continue", async ({
  page,
  server,
  mcpAgent,
}) => {
  const agent = await mcpAgent('codex');
  const { loopId } = (
    await agent.call('activate_infinite_loop', { message: 'Activate Loop Command like sweep', ackTimeout: 600_000 })
  ).loop;
  await server.operator.trpc.loops.update.mutate({ loopId, settings: { approveEach: true } });
  await page.goto(`/loop?id=${loopId}`);
  await agent.call('acknowledge_agent_response', { loopId, iteration: 1, agentResponse: 'Swept' });
  await button(page, 'Continue').click();
  await expect(iteration(page, 2)).toBeVisible();

  expect(await agent.call('stop_loop', { loopId })).toMatchObject({ stopped: false });
  await expect(region(page, 'Now')).toContainText('codex asks: Stop the loop');
  await button(page, 'Approve').click();
  await expect(page.getByRole('dialog')).toContainText('This stops 1 loop for good.');
  await submit(page, 'Approve');
  expect((await loopOf(server, loopId)).status).toBe('stopped');
});

test('a request from the form shows each answer and reminder, and silence shows as unanswered', async ({
  page,
  mcpAgent,
}) => {
  const [claude] = [await mcpAgent('claude'), await mcpAgent('codex')];
  async function send(message, timeout) {
    await page.goto('/requests');
    await button(page, 'New request').click();
    for (const name of ['claude', 'codex']) await page.getByRole('checkbox', { name }).check();
    await submit(page, 'Send request', { Message: message, Timeout: timeout });
  }

  await send('Restarting the database', '10m');
  const { messages } = await claude.call('get_ai_prompts');
  await claude.call('answer_request', { requestId: messages[0].requestId, answer: 'Ready!' });
  await expect(region(page, 'Answers').getByRole('listitem')).toHaveText([/claude.*Ready!.*Agreed/, /codex.*Unseen/]);
  await expect(region(page, 'Now')).toContainText(/Waiting for codex to answer; in \d+m.* it proceeds unanswered/);

  await send('Rotating the keys', '2s');
  await expect(region(page, 'Timeline')).toContainText(/A reminder went to claude, codex.*ran out of time/);
  await page.goto('/requests?tab=decided&policy=pre_operation');
  await expect(page.getByRole('tabpanel').getByRole('listitem')).toHaveText([
    /Rotating the keys.*Unanswered, proceeded/,
  ]);
});

test('a browser notification tells of what comes to need a person', async ({ page, context, mcpAgent }) => {
  await context.grantPermissions(['notifications']);
  await page.addInitScript(() => {
    window.notified = [];
    window.Notification = class extends Notification {
      constructor(title, options) {
        super(title, options);
        window.notified.push([title, options.body]);
      }
    };
  });
  const agent = await mcpAgent('claude');
  await agent.call('request_acknowledgment', { policy: 'approval', message: 'Known already' });
  await page.goto('/agents');
  await button(page, 'Preferences').click();
  await Promise.all([
    page.waitForResponse('**/inbox'),
    page.getByRole('menuitem', { name: 'Turn notifications on' }).click(),
  ]);
  await expect(page.getByRole('menu')).toBeHidden();
  await agent.call('request_acknowledgment', { policy: 'approval', message: 'Deploy?' });
  await expect
    .poll(() => page.evaluate(() => window.notified.slice(1)))
    .toEqual([['claude asks for approval', 'Deploy?']]);
});

test('an approval says what its deadline will decide, as autonomous mode changes', async ({ page, server }) => {
  const { trpc } = server.operator;
  const agent = await server.agent('claude');
  const loopId = await startLoop(server, 'migrate', { agent: 'claude' });
  await agent.call('request_acknowledgment', {
    policy: 'approval',
    message: 'Drop it?',
    loopId,
  });
  await page.goto('/');
  const request = row(page, 'Drop it?');
  await expect(request).toContainText('it is aborted');
  await trpc.agents.setAutonomous.mutate({ name: 'claude', autonomous: true });
  await expect(request).toContainText('it proceeds unanswered');
  await trpc.agents.setAutonomous.mutate({ name: 'claude', autonomous: false });
  await expect(request).toContainText('it is aborted');
  await trpc.loops.update.mutate({ loopId, settings: { autonomous: true } });
  await expect(request).toContainText('it proceeds unanswered');
});
