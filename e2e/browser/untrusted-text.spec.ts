import { once } from 'node:events';
import { createServer } from 'node:http';
import { ack, button, expect, expectNoSidewaysScroll, iteration, startLoop, test } from './support/test.ts';

const MIB = 1024 * 1024;
const ARABIC = 'مرحبا بالعالم، هذا رد من اليمين إلى اليسار';

test('HTML, scripts, images, huge lines and right-to-left text stay text, and break no layout', async ({
  page,
  server,
}) => {
  const fetched = [];
  const imageHost = createServer((request, response) => {
    fetched.push(request.url);
    response.end();
  });
  await once(imageHost.listen(0, '127.0.0.1').unref(), 'listening');
  const image = `http://127.0.0.1:${imageHost.address().port}/pixel.png`;
  const html = `<script>window.ran = true</script><img src="${image}" onerror="window.ran = true"><h1>Big</h1>`;

  const topic = `${html} ${'W'.repeat(300)}`;
  const loopId = await startLoop(server, topic);
  const replies = [
    html,
    `![chart](${image}) [run](javascript:window.ran=true) [sign out](/api/export) [docs](${image})`,
    'x'.repeat(MIB),
    ARABIC,
    `\u202Ereversed ${'|wide'.repeat(60)}|\n\n${'|cell'.repeat(60)}|\n${'|-'.repeat(60)}|`,
    `${'>'.repeat(8000)} deep`,
    '*a **a ['.repeat(2000),
  ];
  for (const [index, reply] of replies.entries()) await ack(server, loopId, index + 1, reply);
  const agent = await server.agent('W'.repeat(64));
  const { request } = await agent.call('request_acknowledgment', { policy: 'approval', message: topic });

  await page.goto(`/loop?id=${loopId}`);
  await expect(iteration(page, 1)).toContainText(html);
  await expect(page.getByRole('heading', { level: 1 })).toHaveCount(1);
  await expect(iteration(page, 2).locator('.markdown').getByRole('link')).toHaveText(['Image: chart', 'docs']);
  await expect(iteration(page, 6)).toContainText('deep');
  await button(page, 'Show all 1,048,576 characters').click();
  await expect
    .poll(() =>
      iteration(page, 3)
        .locator('pre')
        .evaluate((pre) => pre.textContent.length),
    )
    .toBe(MIB);
  const gapAtRight = await page.getByText(ARABIC, { exact: true }).evaluate((paragraph) => {
    const text = document.createRange();
    text.selectNodeContents(paragraph);
    return paragraph.getBoundingClientRect().right - text.getBoundingClientRect().right;
  });
  expect(gapAtRight).toBeLessThan(2);

  for (const path of [null, '/', '/loops', '/requests', `/request?id=${request.requestId}`, '/audit']) {
    if (path) await page.goto(path);
    await expect(page.getByRole('main')).toContainText('<script>');
    for (const width of [390, 1440]) {
      await page.setViewportSize({ width, height: 900 });
      await expectNoSidewaysScroll(page);
    }
    await expect(page.locator('main img')).toHaveCount(0);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
  }
  expect(fetched).toEqual([]);
});
