import { expectAccessible } from './support/accessibility.ts';
import { seedScenario } from './support/scenario.ts';
import { button, expect, test } from './support/test.ts';

async function visit(page, paths) {
  for (const [path, text] of Object.entries(paths)) {
    await page.goto(path);
    await expect(page.getByRole('main')).toContainText(text);
    await expectAccessible(page);
  }
}

test('axe passes the first run and the sign-in page', async ({ page, context }) => {
  await visit(page, { '/': 'Start your first loop', '/loops': 'No loops yet' });
  await context.clearCookies();
  await visit(page, { '/?signin=expired': 'has expired' });
});

test('axe passes the lists', async ({ page, server }) => {
  const { loops, requests } = await seedScenario(server);
  await visit(page, {
    '/': /Claims done.*Mean time to ack/,
    [`/loops?selected=${loops.running}`]: 'Exhausted',
    '/requests': 'Denied',
    [`/request?id=${requests.toAgents}`]: 'Agreed',
    '/agents': 'Busy',
    '/audit?search=pattern': 'Hoisted',
  });
});

test("axe passes a loop's tabs", async ({ page, server }) => {
  const loop = `/loop?id=${(await seedScenario(server)).loops.running}`;
  await visit(page, {
    [loop]: 'Hoisted',
    [`${loop}&tab=timeline`]: 'added a note',
    [`${loop}&tab=trends`]: '#1',
    [`${loop}&tab=settings`]: 'Strategy',
  });
});

test('axe passes the dialogs, and the home page on a phone', async ({ page, server }) => {
  await seedScenario(server);
  await page.setViewportSize({ width: 390, height: 844 });
  await visit(page, { '/': 'Claims done' });
  for (const name of ['Deny', 'New loop', 'Search']) {
    await button(page, name).click();
    await expect(page.getByRole('dialog')).toBeVisible();
    await expectAccessible(page);
    await page.keyboard.press('Escape');
  }
});
