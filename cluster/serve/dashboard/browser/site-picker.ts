// Narrows every view to one site. It shows nothing where the crawl has fetched from only one.
import type { List } from './answers.js';
import { get } from './api.js';
import { fill, html } from './dom.js';
import { here, route, siteHere } from './place.js';

// Past this many, a site is typed, with these as suggestions.
const MAX_CHOICES = 200;

export function sitePicker(signal: AbortSignal): HTMLElement {
  const picker = html('div');
  get<List<{ site: string }>>('/sites', { counts: false, limit: MAX_CHOICES }, signal).then(
    ({ items, next }) => {
      const chosen = siteHere();
      if (items.length < 2 && !chosen) return;
      const sites = new Set([...items.map(({ site }) => site), ...(chosen ? [chosen] : [])]);
      const options = [...sites].map((site) => html('option', { value: site, selected: site === chosen }, site));
      const control = next
        ? html('input', { 'aria-label': 'Site', list: 'sites', placeholder: 'All sites', value: chosen })
        : html('select', { 'aria-label': 'Site' }, html('option', { value: '' }, 'All sites'), options);
      control.addEventListener('change', () => narrowTo(control.value.trim()));
      fill(picker, control, next && html('datalist', { id: 'sites' }, options));
    },
    () => {}, // The bar already says why the crawl does not answer.
  );
  return picker;
}

/** Filters stay, but a place in a list of other rows does not. */
function narrowTo(site: string): void {
  const { view, query } = here();
  query.delete('at');
  location.hash = route(view, { ...Object.fromEntries(query), site });
}
