// Routes: fragments that start with `/` or `!`, by which an application names its views.
// Only seeds and the links of a rendered page lead to routes. Everywhere else a fragment is dropped.
import type { Address } from './address.js';

/** Under `with-ids`, a route's `id` parameter names a heading, as in docsify, and so makes no new page. */
export type RouteStyle = 'plain' | 'with-ids';

const ROUTE = /^#(?:\/|!)/;
const FIRST_VIEW = /^#!?\/?$/;
const HEADING_WITH_ID_LINK = /<h[1-6] id="(?!\d+")([^"]+)"[^<>]*><a [^<>]*?href="#[/!][^"?]*\?id=\1"/;

export const mayHaveRoute = (href: string): boolean => href.includes('#/') || href.includes('#!');

export const routeStyleOf = (dom: string): RouteStyle => (HEADING_WITH_ID_LINK.test(dom) ? 'with-ids' : 'plain');

/** The route in a URL's `hash`. An application's first view has none, and nor has a mere anchor. */
export function routeIn(hash: string, style: RouteStyle = 'plain'): string {
  if (!ROUTE.test(hash)) return '';
  // A second `#` names a place in the view.
  let route = hash.replace(/(?<=.)#.*/s, '');
  if (style === 'with-ids') route = route.replace(/(?<=[?&])id=[^&]*&?/, '').replace(/[?&]$/, '');
  return FIRST_VIEW.test(route) ? '' : route;
}

/** The view of `shell` that `hash` names, which is `shell` itself where that has no route. */
export function viewOf(shell: Address, hash: string, style?: RouteStyle): Address {
  const route = routeIn(hash, style);
  return route === '' ? shell : { ...shell, url: shell.url + route, key: shell.key + route, shell };
}

export const withoutRoute = (url: string): string => url.split('#', 1)[0] as string;
