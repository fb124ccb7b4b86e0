// One page in a browser context of its own, from its stored response to its DOM once a task is done with it.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Browser, BrowserContext } from 'playwright-core';
import { messageOf } from '../../base/errors.js';
import type { Load, Rendering, Resource } from '../../ports/renderer.js';
import type { Reason } from '../../reasons/reason.js';
import { FLATTENED, PRELUDE } from './page-scripts.js';
import { Traffic } from './traffic.js';
import { MAX_DOM_CHARACTERS, TICK_MS, View } from './view.js';

/** `ownMs` does not run while the page waits for shoal, whose pace is no fault of the page's. `totalMs` does. */
export type Deadlines = Readonly<{ ownMs: number; totalMs: number }>;
export const DEADLINES: Deadlines = { ownMs: 20_000, totalMs: 300_000 };
export const CRASHED: Rendering = { fault: 'Its tab crashed.' };

// What each scroll or click adds: the longest wait for the page to rest, and a few turns of a slow host.
const PER_ACTION: Deadlines = { ownMs: 4000, totalMs: 30_000 };
// A tab has this long to give its DOM after a deadline, and again to close.
const GRACE_MS = 3000;
const TOO_LONG: Rendering = { fault: `Its DOM has more than ${MAX_DOM_CHARACTERS} characters.` };

/** `task` works on the open page, and gives notes on the DOM, or a sentence on why there is none. */
export type Job = Readonly<{
  source: Resource;
  userAgent: string;
  load: Load;
  task(view: View): Promise<readonly Reason[] | string | undefined>;
}>;

export async function runInTab(browser: Browser, job: Job, deadlines: Deadlines): Promise<Rendering> {
  let context: BrowserContext | undefined;
  let view: View | undefined;
  try {
    context = await browser.newContext({ userAgent: job.userAgent, serviceWorkers: 'block', acceptDownloads: false });
    const page = await context.newPage();
    const traffic = new Traffic(page, job.source, job.load);
    view = new View(page, traffic);
    await Promise.all([
      context.route('**/*', (route) => traffic.answer(route).catch(() => route.abort().catch(() => {}))),
      page.addInitScript(PRELUDE),
    ]);
    page.on('popup', (popup) => void popup.close().catch(() => {}));
    return await Promise.race([read(view, job), watch(view, deadlines)]);
  } catch (error) {
    if (/crashed/i.test(messageOf(error))) return CRASHED;
    return { fault: `Its tab failed: ${messageOf(error).split('\n', 1)[0]?.slice(0, 200)}` };
  } finally {
    if (view) view.traffic.isOver = true;
    await Promise.race([context?.close().catch(() => {}), sleep(GRACE_MS, undefined, { ref: false })]);
  }
}

async function read(view: View, { source, task }: Job): Promise<Rendering> {
  const { page, traffic } = view;
  await page.goto(source.url, { waitUntil: 'commit', timeout: 0 });
  const found = (await task(view)) ?? [];
  if (typeof found === 'string') return { fault: found };
  if (view.now.size > MAX_DOM_CHARACTERS) return TOO_LONG;
  const html = (await view.run<string>(FLATTENED)) ?? (await page.content());
  if (html.length > MAX_DOM_CHARACTERS) return TOO_LONG;
  const notes = [...found, ...traffic.notes];
  if (view.isLate) notes.push(['render-limit', "a page's time"]);
  return { html, wentTo: traffic.wentTo, embeds: traffic.embeds.listed, notes };
}

async function watch(view: View, { ownMs, totalMs }: Deadlines): Promise<Rendering> {
  const { traffic } = view;
  for (let own = 0, total = 0; !traffic.isOver; total += TICK_MS) {
    const { actions } = traffic;
    if (own >= ownMs + actions * PER_ACTION.ownMs || total >= totalMs + actions * PER_ACTION.totalMs) break;
    await sleep(TICK_MS);
    if (traffic.open === 0) own += TICK_MS;
  }
  view.isLate = true;
  await sleep(GRACE_MS, undefined, { ref: false });
  return { fault: 'Its scripts were still running at the deadline.' };
}
