// Invariant: what the user gave as a secret goes to the seeds' servers and nowhere else, not even into a WARC.
// Servers send a session's cookie back to prolong it, so a cookie that bears the name of one of the user's is a secret too.
import { createHash } from 'node:crypto';
import { memoize } from '../../src/base/memoize.js';
import type { Response } from '../../src/ports/fetcher.js';
import type { Settings } from '../../src/settings/settings.js';
import type { Cookie } from '../../src/web/http/cookie.js';
import { cookieHeader } from '../../src/web/http/cookie-jar.js';
import { headerValues } from '../../src/web/http/headers.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { cookiesKey } from '../model/keys.js';
import { hasCredentials } from '../policy/logout.js';

export function hasCookiesFor({ host }: Address, settings: Settings): boolean {
  if (settings.cookies.some(({ domain }) => host === domain || host.endsWith(`.${domain}`))) return true;
  return settings.secretHeaders.length > 0 && typedCookies(settings).length > 0;
}

const markOf = memoize((settings: Settings): string => {
  const given = JSON.stringify([settings.cookies, typedCookies(settings)]);
  return createHash('sha256').update(given).digest('base64url').slice(0, 12);
});

/** Fresh cookies replace what the server had set in place of the old ones. Says whether `change` has changed. */
export function adoptCookies(change: Change, address: Address): boolean {
  const { settings } = change.rules;
  if (!hasCookiesFor(address, settings)) return false;
  const { seeds, cookiesMark } = change.host(address);
  if (!seeds || cookiesMark === markOf(settings)) return false;
  change.editHost(address).cookiesMark = markOf(settings);
  const jar = withoutUsers(change.read<Cookie[]>(cookiesKey(address)) ?? [], settings);
  change.rows.set(cookiesKey(address), jar.length > 0 ? jar : undefined);
  return true;
}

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
    const isCookie = at % 2 === 1 && all[at - 1]?.toLowerCase() === 'set-cookie';
    // Nothing tells which of a site's cookies hold the session of --login.
    const isSecret = isCookie && (settings.login !== undefined || names.has(nameOf(text)));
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
