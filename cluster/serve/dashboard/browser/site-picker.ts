// Narrows every view to one site. It shows nothing where the crawl has fetched from only one.
import type { List } from './answers.js';
import { get } from './api.js';
import { type Child, fill, html } from './dom.js';
import { here, route, siteHere } from './place.js';

type Known = Readonly<{ crawl?: string; sites: readonly string[]; hasMore: boolean }>;

// Past this many, a site is typed, with these as suggestions.
const MAX_CHOICES = 200;
const REFRESH_MS = 5000;

const picker = html('div', { class: 'site-picker' });
let known: Known = { sites: [], hasMore: false };
let wasUsed = false;

/** Call it for each view. It is always the same element, which keeps its list from one to the next. */
export function sitePicker(signal: AbortSignal): HTMLElement {
  const { crawl } = here();
  function draw(now: Known): void {
    known = now;
    picker.replaceChildren();
    fill(picker, controlOf(now));
  }
  async function refresh(): Promise<void> {
    // The bar already says why a crawl does not answer.
    const list = await get<List<{ site: string }>>('/sites', { limit: MAX_CHOICES }, signal).catch(() => undefined);
    if (signal.aborted) return;
    setTimeout(refresh, REFRESH_MS);
    // A list that is open, or a name half typed, is left alone.
    if (!list || picker.contains(document.activeElement)) return;
    const now = { crawl, sites: list.items.map(({ site }) => site), hasMore: Boolean(list.next) };
    if (JSON.stringify(now) !== JSON.stringify(known)) draw(now);
  }
  draw(known.crawl === crawl ? known : { crawl, sites: [], hasMore: false });
  void refresh();
  // After the view's heading has taken it, so that the arrow keys can go on through the sites.
  if (wasUsed) queueMicrotask(() => picker.querySelector<HTMLElement>('select, input')?.focus());
  wasUsed = false;
  return picker;
}

function controlOf({ sites, hasMore }: Known): Child {
  const chosen = siteHere();
  if (sites.length < 2 && !chosen) return undefined;
  const names = [...new Set([...sites, ...(chosen ? [chosen] : [])])];
  const options = names
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))
    .map((site) => html('option', { value: site, selected: site === chosen }, site));
  const control = hasMore
    ? html('input', { 'aria-label': 'Site', list: 'sites', placeholder: 'All sites', value: chosen })
    : html('select', { 'aria-label': 'Site' }, html('option', { value: '' }, 'All sites'), options);
  control.addEventListener('change', () => narrowTo(control.value.trim()));
  return [control, hasMore && html('datalist', { id: 'sites' }, options)];
}

/** Filters stay, but a place in a list of other rows does not. */
function narrowTo(site: string): void {
  const { view, query } = here();
  const kept = [...query].filter(([name]) => !/^at$|At$/.test(name));
  wasUsed = site !== (siteHere() ?? '');
  if (wasUsed) location.hash = route(view, { ...Object.fromEntries(kept), site });
}
