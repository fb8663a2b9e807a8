// Every test gets its own built server, and a page that is signed in to it.
import { test as base, expect } from '@playwright/test';
import { mcpClient } from '../../support/mcp.ts';
import { launchServer } from '../../support/server.ts';

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  server: async ({}, use) => {
    const server = await launchServer();
    await use(server);
    await server.dispose();
  },

  baseURL: ({ server }, use) => use(server.url),

  signedIn: [true, { option: true }],

  /** The browser logs every refused or failed request. A test that causes one names it here. */
  expectedErrors: [null, { option: true }],

  /** Fails the test on a console error, a CSP violation (which Chromium logs as one) or a request to another host. */
  context: async ({ context, server, signedIn, expectedErrors }, use) => {
    const problems = [];
    context.on('console', (message) => {
      if (message.type() === 'error') problems.push(`${message.text()} ${message.location().url}`);
    });
    context.on('weberror', (error) => problems.push(error.error().stack));
    context.on('request', (request) => {
      if (new URL(request.url()).origin !== server.url) problems.push(`A request went to ${request.url()}`);
    });
    if (signedIn) await context.request.get(server.signInLink);
    await use(context);
    expect(problems.filter((problem) => !expectedErrors?.test(problem))).toEqual([]);
  },

  /** Connects a real MCP client as the named agent. */
  mcpAgent: async ({ server }, use) => {
    const clients = [];
    await use(async (name) => {
      clients.push(await mcpClient(await server.agent(name)));
      return clients.at(-1);
    });
    await Promise.all(clients.map((client) => client.close()));
  },
});

export { expect };

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const iteration = (page, number) => page.getByRole('article', { name: `Iteration ${number}`, exact: true });
export const row = (scope, text) => scope.getByRole('listitem').filter({ hasText: text });
export const region = (page, name) => page.getByRole('region', { name, exact: true });

/** Fills the open dialog's fields by their labels, presses its button, and waits for it to close. */
export async function submit(page, name, fields = {}) {
  const dialog = page.getByRole('dialog');
  for (const [label, value] of Object.entries(fields)) await dialog.getByLabel(label, { exact: true }).fill(value);
  await button(dialog, name).click();
  await expect(button(dialog, name)).toBeHidden();
}

export async function chooseFromMenu(page, menuButton, name) {
  await menuButton.click();
  await page.getByRole('menuitem', { name, exact: true }).click();
}

/** Starts a plain loop that will not time out during a test. */
export async function startLoop(server, topic, settings = {}) {
  const input = { kind: 'plain', topic, settings: { ackTimeout: 600_000, ...settings } };
  return (await server.operator.trpc.loops.start.mutate(input)).loop.loopId;
}

export const ack = (server, loopId, iteration, reply) =>
  server.operator.trpc.loops.ack.mutate({ loopId, iteration, reply });

export const loopOf = (server, loopId) => server.operator.trpc.loop.query({ loopId });

export async function expectNoSidewaysScroll(page) {
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - window.innerWidth);
  await expect.poll(overflow, `${page.url()} is wider than the window`).toBeLessThanOrEqual(0);
}
