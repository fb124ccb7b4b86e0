// Reads exported cookies: Netscape's cookies.txt (curl, wget) or the JSON of browser extensions and drivers.
// A refusal names a line or a position, never its content.
import { domainToASCII } from 'node:url';
import { orUndefined } from '../base/errors.js';
import { badSetting } from '../base/refusal.js';
import type { Cookie } from '../web/http/cookie.js';

type Fields = Readonly<Record<string, unknown>>;

const NETSCAPE_LINE = /^(\S+)\s+(true|false)\s+(\/[^\t]*?)\s+(true|false)\s+(?:(-?[\d.]+)\s+|(?<=\t\t))(\S+)\s*(.*)$/i;

export function parseCookies(text: string): Cookie[] {
  const cookies = /^\s*[[{]/.test(text) ? fromJson(text) : fromNetscape(text);
  if (cookies.length === 0) throw badSetting('The file holds no cookies. Log in to the site and export them again.');
  return cookies;
}

/** True of a whole cookie that can be sent in a header without changing its meaning. */
export function isCookie(value: unknown): value is Cookie {
  if (!isObject(value)) return false;
  const matches = (field: unknown, pattern: RegExp): boolean => typeof field === 'string' && pattern.test(field);
  return (
    matches(value.name, /^[^\p{Cc};=]*$/u) &&
    matches(value.value, /^[^\p{Cc};]*$/u) &&
    matches(value.domain, /^[\w.:[\]-]+$/) &&
    matches(value.path, /^\//) &&
    typeof value.hostOnly === 'boolean' &&
    typeof value.secure === 'boolean' &&
    (value.expiresAtMs === undefined || Number.isFinite(value.expiresAtMs))
  );
}

function fromNetscape(text: string): Cookie[] {
  return text.split('\n').flatMap((typed, index) => {
    // curl marks HttpOnly cookies, which logins mostly are, with what looks like a comment.
    const line = typed.trim().replace(/^#HttpOnly_/i, '');
    if (line === '' || line.startsWith('#')) return [];
    const [, domain, subdomains, path, secure, expires, name, value] = NETSCAPE_LINE.exec(line) ?? [];
    const cookie = cookieOf({ domain, hostOnly: !isTrue(subdomains), path, secure, expires, name, value });
    if (cookie !== undefined) return [cookie];
    const fields = 'domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, parted by tabs';
    throw badSetting(`Line ${index + 1} is not a cookie (${fields}). Export the cookies as cookies.txt or JSON.`);
  });
}

function fromJson(text: string): Cookie[] {
  const json: unknown = orUndefined(() => JSON.parse(text));
  if (json === undefined)
    throw badSetting('The file starts like JSON but is not valid JSON. Export the cookies again.');
  const list = isObject(json) && 'cookies' in json ? json.cookies : json;
  return [list].flat().map((item: unknown, index) => {
    const cookie = isObject(item) ? cookieOf(item) : undefined;
    if (cookie !== undefined) return cookie;
    const needs = 'a "domain", a "name" and a "value" without semicolons or line breaks, and a readable expiry if any';
    throw badSetting(`Cookie ${index + 1} needs ${needs}. Export the cookies again.`);
  });
}

function cookieOf(fields: Fields): Cookie | undefined {
  if (typeof fields.domain !== 'string') return undefined;
  // wget writes the port after the host, but cookies do not tell ports apart (RFC 6265 §8.5).
  const host = fields.domain.replace(/^\./, '').replace(/^([^:]*):\d+$/, '$1');
  const expiresAtMs = expiryMs(fields.expirationDate ?? fields.expires ?? fields.expiry);
  const cookie = {
    name: textOf(fields.name),
    value: textOf(fields.value),
    domain: domainToASCII(isBareIpv6(host) ? `[${host}]` : host),
    hostOnly: isTrue(fields.hostOnly ?? !fields.domain.startsWith('.')),
    path: fields.path || '/',
    secure: isTrue(fields.secure),
    ...(expiresAtMs === undefined ? {} : { expiresAtMs }),
  };
  return isCookie(cookie) ? cookie : undefined;
}

/** Exporters write seconds, milliseconds or a date, and mark a session's cookie with nothing, 0 or -1. */
function expiryMs(expiry: unknown): number | undefined {
  const amount = Number(expiry ?? 0);
  if (Number.isNaN(amount)) return /^session$/i.test(String(expiry)) ? undefined : Date.parse(String(expiry));
  if (amount <= 0) return undefined;
  // As seconds, 10¹² is after the year 9999, the latest that servers send; as milliseconds it is in 2001.
  return Math.round(amount < 1e12 ? amount * 1000 : amount);
}

const textOf = (value: unknown): unknown =>
  typeof value === 'string' || typeof value === 'number' ? String(value).trim() : value;
const isBareIpv6 = (host: string): boolean => host.includes(':') && !host.startsWith('[');
const isTrue = (value: unknown): boolean => /^(true|1)$/i.test(String(value));
const isObject = (value: unknown): value is Fields => typeof value === 'object' && value !== null;
