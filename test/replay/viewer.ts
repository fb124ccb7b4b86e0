// What a reader sees of a page in Chromium: live, or in the real ReplayWeb.page over a WACZ file.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import type { Browser, Frame } from 'playwright-core';
import { packageFile } from '../../src/base/package-file.js';
import { type Handler, startSite } from '../support/site.js';

const TOOL = packageFile('.tools/replaywebpage');
export const HAS_VIEWER = existsSync(join(TOOL, 'version'));

/** `pictures` has each one's width, which is 0 where it did not load. `font` shows whether the styles did. */
export type Seen = { text: string; pictures: number[]; font: string };

// A page of these tests sets `data-busy` while its script is at work.
const SEEN = `document.readyState === 'complete' && !document.querySelector('[data-busy]') &&
  [...document.images].every((image) => image.complete) && {
    text: document.body.innerText,
    pictures: [...document.images].map((image) => image.naturalWidth),
    font: getComputedStyle(document.body).fontFamily,
  }`;

// jQuery runs its ready handlers from a chain of timers, which can end after the load.
const TIMERS_RUN = '(async () => { for (let n = 0; n < 10; n++) await new Promise((done) => setTimeout(done)); })()';

async function seenIn(frame: Frame): Promise<Seen> {
  const look = async () => (await frame.waitForFunction(SEEN, null, { polling: 50 })).jsonValue() as Promise<Seen>;
  await look();
  await frame.evaluate(TIMERS_RUN);
  return look();
}

/** A tab that reaches nothing but loopback. */
async function newTab(t: ExecutionContext, browser: Browser) {
  const proxy = { server: 'http://127.0.0.1:1', bypass: '127.0.0.1' };
  const context = await browser.newContext({ proxy });
  t.teardown(() => context.close());
  context.setDefaultTimeout(300_000);
  return context.newPage();
}

export async function seeLive(t: ExecutionContext, browser: Browser, urls: readonly string[]): Promise<Seen[]> {
  const tab = await newTab(t, browser);
  const seen = [];
  for (const url of urls) {
    // From one route to the next, a browser would not load the page again.
    await tab.goto('about:blank');
    await tab.goto(url);
    seen.push(await seenIn(tab.mainFrame()));
  }
  return seen;
}

function ranged(bytes: Buffer): Handler {
  return ({ headers }) => {
    const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(headers.range ?? '') ?? [];
    const body = bytes.subarray(Number(first ?? 0), last ? Number(last) + 1 : undefined);
    const own = { 'content-type': 'application/zip', 'accept-ranges': 'bytes', 'content-length': `${body.length}` };
    if (first === undefined) return { headers: own, body };
    const range = `bytes ${first}-${Number(first) + body.length - 1}/${bytes.length}`;
    return { status: 206, headers: { ...own, 'content-range': range }, body };
  };
}

/** Gives a way to open a URL, as it was at a time of the index or else at last. */
export async function openViewer(t: ExecutionContext, browser: Browser, wacz: string) {
  const script = (name: string) => ({
    headers: { 'content-type': 'text/javascript' },
    body: readFileSync(join(TOOL, name)),
  });
  const app =
    '<!doctype html><style>html, body { height: 100% }</style><script src=/ui.js></script><replay-app-main></replay-app-main>';
  const site = await startSite(t, {
    '/ui.js': script('ui.js'),
    '/site.wacz': ranged(readFileSync(wacz)),
    '*': ({ url = '' }) => (url.startsWith('/sw.js') ? script('sw.js') : url.startsWith('/?') ? app : { status: 404 }),
  });
  const tab = await newTab(t, browser);
  return async (url: string, ts = ''): Promise<Seen> => {
    await tab.goto('about:blank');
    const [frame] = await Promise.all([
      tab.waitForEvent('framenavigated', (frame) => frame.url().includes('mp_/')),
      tab.goto(site.url(`/?source=${site.url('/site.wacz')}#${new URLSearchParams({ view: 'pages', url, ts })}`)),
    ]);
    return seenIn(frame);
  };
}
