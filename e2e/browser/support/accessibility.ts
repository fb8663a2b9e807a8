import { AxeBuilder } from '@axe-core/playwright';
import { expect } from './test.ts';

/** Runs axe over the page as it stands, in both themes. */
export async function expectAccessible(page) {
  await expect(page.getByRole('status', { name: 'Loading' })).toHaveCount(0);
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await expect(page.locator('html')).toHaveClass(colorScheme);
    // Legacy mode skips the search for frames, of which there are none, and the extra page that it takes.
    const { violations } = await new AxeBuilder({ page })
      .setLegacyMode()
      .options({ resultTypes: ['violations'] })
      .analyze();
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect.soft(found, `${page.url()} in the ${colorScheme} theme`).toEqual([]);
  }
}
