// A user at the dashboard, in Chromium.
import test, { type ExecutionContext } from 'ava';
import { chromium } from 'playwright-core';
import { findBrowser } from '../../../../src/net/render/find-browser.js';
import { clusterTest } from '../../chaos/rig.js';

const executablePath = findBrowser();
export const browserTest = executablePath ? clusterTest : test.serial.skip;
if (!executablePath)
  console.warn('Chromium is not on PATH, so the dashboard is not tested. Run: scripts/need chromium');

/** `faults` gathers the page's errors, and its requests to anywhere but `url`. */
export async function startBrowser(t: ExecutionContext, url: string) {
  const browser = await chromium.launch({ executablePath });
  t.teardown(() => browser.close());
  const page = await (await browser.newContext()).newPage();
  page.setDefaultTimeout(120_000);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => /Content Security Policy/i.test(message.text()) && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(url) || faults.push(request.url()));

  const sees = (text: string | RegExp, within = 'main') =>
    page.locator(within).filter({ hasText: text }).first().waitFor();
  const press = (name: string) => page.getByRole('button', { name }).click();
  async function open(name: string): Promise<void> {
    await page.locator('nav').getByRole('link', { name }).click();
    await sees(name, 'h1');
  }
  async function enter(label: string, text: string): Promise<void> {
    await page.getByLabel(label).first().fill(text);
    await page.keyboard.press('Enter');
  }

  return { page, faults, sees, press, open, enter };
}
