// What must hold of every view, in every look.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import type { Page } from 'playwright-core';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const SCREENSHOTS = process.env.SCREENSHOTS;
const LOOKS = (
  [
    ['phone', 375, 'dark'],
    ['desktop', 1280, 'light'],
    ['phone', 375, 'light'],
    ['desktop', 1280, 'dark'],
  ] as const
).slice(0, SCREENSHOTS ? 4 : 2);

const SERIOUS_FAULTS = `axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations
  .filter(({ impact }) => impact === 'serious' || impact === 'critical')
  .map(({ id, nodes }) => id + ': ' + nodes[0].html))`;

export async function inspect(t: ExecutionContext, page: Page, view: string): Promise<void> {
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  if (await page.evaluate('window.axe === undefined')) await page.evaluate(AXE);
  t.is(await page.locator('main img, main script').count(), 0, `${view} made elements of crawled text`);
  t.false((await page.innerText('main')).includes('\x1b'), `${view} holds a terminal escape`);
  for (const [device, width, colorScheme] of LOOKS) {
    const name = `${view}-${device}-${colorScheme}`;
    await page.setViewportSize({ width, height: 720 });
    await page.emulateMedia({ colorScheme });
    if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
    t.deepEqual(await page.evaluate(SERIOUS_FAULTS), [], name);
    t.is(await page.evaluate('document.documentElement.scrollWidth'), width, `${name} scrolls sideways`);
  }
}
