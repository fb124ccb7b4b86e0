// What the browser is told of a response. The same-origin policy must hold as if it had made the request itself,
// or a page could read what shoal fetched from another site with the user's credentials.
import type { Resource } from '../../ports/renderer.js';
import { headerValue } from '../../web/http/headers.js';

const ALLOW_ORIGIN = 'access-control-allow-origin';
const PASSED = ['content-type', 'x-content-type-options', 'access-control-allow-credentials', ALLOW_ORIGIN];

export function fulfilment({ status, headers, body }: Resource) {
  // Playwright allows every origin where the header is missing. This one matches none.
  const passed: Record<string, string> = { [ALLOW_ORIGIN]: 'https://nowhere.invalid' };
  for (const name of PASSED) {
    const value = headerValue(headers, name);
    if (value !== undefined) passed[name] = value;
  }
  return { status, headers: passed, body };
}

/** The browser sees no redirects, so it would take another origin's answer for that of the one it asked. */
export function mayRead(pageUrl: string, askedUrl: string, { url, headers }: Resource): boolean {
  if (new URL(url).origin === new URL(askedUrl).origin) return true;
  return ['*', new URL(pageUrl).origin].includes(headerValue(headers, ALLOW_ORIGIN) ?? '');
}
