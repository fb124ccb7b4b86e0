// What every request has in common, page or robots.txt: its headers going out, and its traces coming back.
import type { Exchange, FetchRequest, Response } from '../../src/ports/fetcher.js';
import type { Settings } from '../../src/settings/settings.js';
import type { WarcEntry } from '../../src/warc/records.js';
import type { Cookie } from '../../src/web/http/cookie.js';
import { storeCookies } from '../../src/web/http/cookie-jar.js';
import { headerValue, headerValues } from '../../src/web/http/headers.js';
import { sameServer } from '../../src/web/scope/scope.js';
import type { Address } from '../../src/web/url/address.js';
import type { Change } from '../frontier/change.js';
import { crawlDelayOf } from '../frontier/robots.js';
import type { Subject } from '../learning/reference-hosts.js';
import { cookiesKey, hostKey, recordKey, robotsKey } from '../model/keys.js';
import { hasCredentials } from '../policy/logout.js';
import { restMs } from '../policy/pace.js';
import { cookiesForOthers, cookiesForSeed, headersForSeed, withoutSecrets } from './credentials.js';
import type { Ending } from './requests.js';

export const ACCEPT = 'text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8';

/** The rows that a transaction must name to begin or end a request. */
export const exchangeKeys = (address: Address): string[] => {
  const keys = [hostKey(address), robotsKey(address), cookiesKey(address)];
  return address.shell ? [...keys, recordKey(address.shell)] : keys;
};

export function requestFor(change: Change, address: Address, maxBytes: number, nowMs: number): FetchRequest {
  const { settings } = change.rules;
  const host = change.host(address);
  const jar = change.read<Cookie[]>(cookiesKey(address)) ?? [];
  const headers = ['User-Agent', settings.userAgent, 'Accept', ACCEPT];

  const hasSecrets = hasCredentials(settings);
  const isTrusted = hasSecrets && host.seeds?.some((seed) => sameServer(change.rules.addressOf(seed), address));
  const secretHeaders = isTrusted ? headersForSeed(settings) : [];
  const cookie = (isTrusted ? cookiesForSeed : cookiesForOthers)(jar, address.url, nowMs, settings);
  // A session that the server opened for the user's credentials is as secret as they are.
  if (cookie !== undefined) (hasSecrets ? secretHeaders : headers).push('Cookie', cookie);

  const allowPrivate = host.allowPrivate === true;
  const { url } = address.shell ?? address;
  return { url, headers, secretHeaders, timeoutMs: settings.timeoutMs, maxBytes, allowPrivate };
}

export function subjectOf(change: Change, address: Address): Subject {
  const { host, range, origin } = address;
  const { allowPrivate = false, times } = change.host(address);
  const rest = restMs(host, crawlDelayOf(change, address), change.rules.settings);
  return { host, range, origin, allowPrivate, restMs: rest, times };
}

/** Starts the host's rest, and keeps the cookies. */
export function noteEnding(change: Change, address: Address, ending: Ending, nowMs: number): void {
  const host = change.editHost(address);
  if (ending && 'awayMs' in ending) {
    // The host saw nothing, and is owed no rest. It only gives up its slot until its turn is near.
    host.restUntilMs = Math.max(host.restUntilMs ?? 0, nowMs + ending.awayMs);
    return;
  }
  const response = ending?.response;
  const rest = restMs(address.host, crawlDelayOf(change, address), change.rules.settings);
  host.endedAtMs = nowMs;
  host.restUntilMs = Math.max(host.restUntilMs ?? 0, nowMs + rest);

  change.count({ requests: 1, bytes: response?.body.reduce((sum, chunk) => sum + chunk.length, 0) });
  if (!response) return;
  const setCookie = headerValues(response.head.headers, 'set-cookie');
  if (setCookie.length === 0) return;
  const jar = change.read<Cookie[]>(cookiesKey(address)) ?? [];
  const stored = storeCookies(jar, address.url, setCookie, nowMs);
  if (stored !== jar) change.rows.set(cookiesKey(address), stored.length > 0 ? stored : undefined);
}

/** The exchange as it may be archived. */
export function warcEntryOf(
  { url, shell }: Address,
  atMs: number,
  exchange: Exchange | undefined,
  settings: Settings,
): WarcEntry | undefined {
  if (!exchange?.response) return undefined;
  const { requestHead, address, response } = exchange;
  return { url: shell?.url ?? url, atMs, requestHead, address, response: withoutSecrets(response, settings) };
}

/** Where a 3xx leads, as written. A 304 speaks of the URL itself. */
export function locationOf({ head }: Response): string | undefined {
  if (head.status < 300 || head.status > 399 || head.status === 304) return undefined;
  return headerValue(head.headers, 'location') || undefined;
}
