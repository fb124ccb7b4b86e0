// The browser saves a download as it arrives, so its size does not matter. The server says how it goes.
import { get, send } from './api.js';
import { type Child, fill, html } from './dom.js';
import { here, prefixOf, type Query, withQuery } from './place.js';
import { button, failure, note } from './widgets.js';
import { count } from './words.js';

type Fate = { state: string; detail?: string; damaged?: number };

const POLL_MS = 500;

function endOf({ state, detail, damaged }: Fate): Child {
  if (state === 'failed') return failure(`The download failed. ${detail}`);
  if (state === 'dropped') return failure('The download was cancelled or cut off before its end.');
  if (state !== 'done') return undefined;
  if (!damaged) return note('Downloaded.');
  const lack = `Downloaded, without ${count(damaged)} of the stored pages, which could not be read.`;
  return html('p', { class: 'notice warn' }, lack);
}

/** `query` may be a function, which is asked at each press. */
export function downloadButton(text: string, path: string, query?: Query | (() => Query)): HTMLElement {
  const result = html('div', { role: 'status' });
  async function download(): Promise<Child> {
    fill(result, note('Preparing the file…'));
    const asked = withQuery(prefixOf(here().crawl) + path, typeof query === 'function' ? query() : query);
    const { url } = await send<{ url: string }>('POST', '/downloads', { path: asked });
    html('a', { href: url, download: true }).click();
    // Once the user has left the view, the browser's own list of downloads tells the rest.
    while (result.isConnected) {
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
      const fate = await get<Fate>('/downloads', { ticket: url });
      const end = endOf(fate);
      if (end) return end;
      if (fate.state === 'sending') fill(result, note('Downloading…'));
    }
    return undefined;
  }
  const element = button(text, async () => {
    if (element.ariaDisabled === 'true') return;
    element.ariaDisabled = 'true';
    fill(result, await download().catch(failure));
    element.ariaDisabled = null;
  });
  return html('div', { class: 'download' }, element, result);
}
