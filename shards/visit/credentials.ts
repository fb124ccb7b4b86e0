// Invariant: what the user gave as a secret goes to the seeds' servers and nowhere else, not even into a WARC.
// Servers send a session's cookie back to prolong it, so a cookie that bears the name of one of the user's is a secret too.
import type { Response } from '../../src/ports/fetcher.js';
import type { Settings } from '../../src/settings/settings.js';
import type { Cookie } from '../../src/web/http/cookie.js';
import { cookieHeader } from '../../src/web/http/cookie-jar.js';
import { headerValues } from '../../src/web/http/headers.js';

export const hasCredentials = ({ secretHeaders, cookies }: Settings): boolean =>
  secretHeaders.length > 0 || cookies.length > 0;

/** The user's headers but for `Cookie`, which `cookiesForSeed` joins with the rest. */
export function headersForSeed({ secretHeaders }: Settings): string[] {
  return secretHeaders.filter((_, at) => secretHeaders[at - (at % 2)]?.toLowerCase() !== 'cookie');
}

/** The user's cookies and the site's, as one header. What the server has set replaces what the user gave. */
export function cookiesForSeed(jar: readonly Cookie[], url: string, nowMs: number, settings: Settings) {
  const fromFile = settings.cookies.filter((own) => !jar.some((set) => isSameCookie(own, set)));
  const stored = cookieHeader([...fromFile, ...jar], url, nowMs)?.split('; ') ?? [];
  const names = new Set(stored.map(nameOf));
  return [...typedCookies(settings).filter((pair) => !names.has(nameOf(pair))), ...stored].join('; ') || undefined;
}

export function cookiesForOthers(jar: readonly Cookie[], url: string, nowMs: number, settings: Settings) {
  return cookieHeader(hasCredentials(settings) ? withoutUsers(jar, settings) : jar, url, nowMs);
}

/** The response as it may be archived. This is the one exception to a true copy. */
export function withoutSecrets(response: Response, settings: Settings): Response {
  if (!hasCredentials(settings)) return response;
  const names = usersNames(settings);
  const headers = response.head.headers.map((text, at, all) => {
    const isSecret = at % 2 === 1 && all[at - 1]?.toLowerCase() === 'set-cookie' && names.has(nameOf(text));
    return isSecret ? text.replace(/=[^;]*/, '=withheld') : text;
  });
  return { ...response, head: { ...response.head, headers } };
}

function withoutUsers(jar: readonly Cookie[], settings: Settings): Cookie[] {
  const names = usersNames(settings);
  return jar.filter(({ name }) => !names.has(name));
}

function usersNames(settings: Settings): Set<string> {
  return new Set([...settings.cookies.map(({ name }) => name), ...typedCookies(settings).map(nameOf)]);
}

/** The `name=value` pairs of `--header Cookie:…`. */
function typedCookies({ secretHeaders }: Settings): string[] {
  const pairs = headerValues(secretHeaders, 'cookie').flatMap((value) => value.split(';'));
  return pairs.map((pair) => pair.trim()).filter((pair) => pair !== '');
}

const nameOf = (pair: string): string => (pair.split('=', 1)[0] as string).trim();
const isSameCookie = (a: Cookie, b: Cookie): boolean => a.name === b.name && a.domain === b.domain && a.path === b.path;
