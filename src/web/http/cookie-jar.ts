// One site's cookies (RFC 6265 §5.3 and §5.4), as pure functions on plain data. A jar is ordered oldest first.
import { createRequire } from 'node:module';
import { isIP } from 'node:net';
import type { Cookie } from './cookie.js';

/** Name, value and path together. A larger cookie is ignored. */
export const MAX_COOKIE_BYTES = 4096;
/** A jar is saved with its site, so it stays small. Past either limit the oldest cookies go. */
export const MAX_JAR_COOKIES = 100;
export const MAX_JAR_BYTES = 32 * 1024;
/** Common servers refuse a header line over 8 kB. Cookies that would not fit are left out. */
export const MAX_COOKIE_HEADER_BYTES = 8000;
/** What browsers allow. It also keeps every expiry a finite number, which JSON can hold. */
const MAX_LIFETIME_MS = 400 * 24 * 60 * 60 * 1000;

const SENDABLE = /^[\x20-\x3a\x3c-\x7e\x80-\xff]*$/; // No control byte, and no semicolon.

// Many crawls never meet a cookie, and should not pay 25 ms to load the parser.
const require = createRequire(import.meta.url);
let toughCookie: typeof import('tough-cookie') | undefined;

/** The jar after the `Set-Cookie` values of a response from `url`. It is the same array if nothing changed. */
export function storeCookies(
  jar: readonly Cookie[],
  url: string,
  setCookie: readonly string[],
  nowMs: number,
): readonly Cookie[] {
  if (setCookie.length === 0) return jar;
  const from = new URL(url);
  const next = jar.filter((cookie) => isLive(cookie, nowMs));
  for (const line of setCookie) {
    const cookie = parseCookie(line, from, nowMs);
    if (cookie !== undefined) upsert(next, cookie, from, nowMs);
  }
  return next.length === jar.length && next.every((cookie, i) => cookie === jar[i]) ? jar : next;
}

/** The value of the `Cookie` header for a request to `url`, if any cookie applies. */
export function cookieHeader(jar: readonly Cookie[], url: string, nowMs: number): string | undefined {
  if (jar.length === 0) return undefined;
  const to = new URL(url);
  const cookies = jar.filter((cookie) => isLive(cookie, nowMs) && isSendable(cookie) && appliesTo(cookie, to));
  let header = '';
  for (const { name, value } of cookies.sort((a, b) => b.path.length - a.path.length)) {
    const longer = `${header}${header && '; '}${name && `${name}=`}${value}`;
    if (longer.length <= MAX_COOKIE_HEADER_BYTES) header = longer;
  }
  return header || undefined;
}

function parseCookie(line: string, from: URL, nowMs: number): Cookie | undefined {
  toughCookie ??= require('tough-cookie') as typeof import('tough-cookie');
  const parsed = toughCookie.Cookie.parse(line, { loose: true });
  if (parsed === undefined || (parsed.key === '' && parsed.value === '')) return undefined;

  const domain = parsed.domain ?? from.hostname;
  if (!isUnder(from.hostname, domain)) return undefined;
  // A public suffix such as co.uk spans many owners, so it can hold a cookie only for itself.
  const hostOnly =
    parsed.domain === null || !toughCookie.getPublicSuffix(domain, { allowSpecialUseDomain: true, ignoreError: true });
  if (hostOnly && domain !== from.hostname) return undefined;

  const expiresAtMs = expiryOf(parsed.maxAge, parsed.expires, nowMs);
  const cookie: Cookie = {
    name: parsed.key,
    value: parsed.value,
    domain,
    hostOnly,
    path: parsed.path ?? toughCookie.defaultPath(from.pathname),
    secure: parsed.secure,
    ...(expiresAtMs !== undefined && { expiresAtMs }),
  };
  if (cookie.secure && from.protocol !== 'https:') return undefined;
  return isSendable(cookie) && sizeOf(cookie) <= MAX_COOKIE_BYTES && keepsItsPrefix(cookie) ? cookie : undefined;
}

function expiryOf(maxAge: number | string | null, expires: Date | string | null, nowMs: number): number | undefined {
  let lifetimeMs: number;
  if (maxAge !== null) lifetimeMs = Number(maxAge) * 1000;
  else if (expires instanceof Date) lifetimeMs = expires.getTime() - nowMs;
  else return undefined;
  return nowMs + Math.min(lifetimeMs, MAX_LIFETIME_MS);
}

function keepsItsPrefix({ name, secure, hostOnly, path }: Cookie): boolean {
  if (/^__Host-/i.test(name)) return secure && hostOnly && path === '/';
  return secure || !/^__Secure-/i.test(name);
}

/** Adds, replaces or deletes. A replaced cookie keeps its place, and so its age. */
function upsert(jar: Cookie[], cookie: Cookie, from: URL, nowMs: number): void {
  const index = jar.findIndex(
    ({ name, domain, path }) => name === cookie.name && domain === cookie.domain && path === cookie.path,
  );
  const old = jar[index];
  if (old === undefined) {
    if (isLive(cookie, nowMs)) jar.push(cookie);
  } else if (old.secure && from.protocol !== 'https:') return;
  else if (!isLive(cookie, nowMs)) jar.splice(index, 1);
  else if (differs(old, cookie)) jar[index] = cookie;

  while (jar.length > MAX_JAR_COOKIES || jar.reduce((sum, each) => sum + sizeOf(each), 0) > MAX_JAR_BYTES) jar.shift();
}

function appliesTo(cookie: Cookie, to: URL): boolean {
  if (cookie.secure && to.protocol !== 'https:') return false;
  if (cookie.hostOnly ? to.hostname !== cookie.domain : !isUnder(to.hostname, cookie.domain)) return false;
  return to.pathname === cookie.path || to.pathname.startsWith(cookie.path.replace(/\/?$/, '/'));
}

const differs = (a: Cookie, b: Cookie): boolean =>
  a.value !== b.value || a.hostOnly !== b.hostOnly || a.secure !== b.secure || a.expiresAtMs !== b.expiresAtMs;
const isUnder = (host: string, domain: string): boolean =>
  host === domain || (host.endsWith(`.${domain}`) && isIP(host) === 0);
const isLive = (cookie: Cookie, nowMs: number): boolean => (cookie.expiresAtMs ?? Infinity) > nowMs;
const isSendable = (cookie: Cookie): boolean => SENDABLE.test(cookie.name + cookie.value);
const sizeOf = (cookie: Cookie): number => cookie.name.length + cookie.value.length + cookie.path.length;
