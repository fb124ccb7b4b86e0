// From what a person types for a starting point to the URL that is requested.
import { ShoalError } from '../base/errors.js';
import { routeIn, withoutRoute } from '../web/url/route.js';

// Endings of files that are no top-level domain, so `urls.txt` cannot be a host. `.md` and `.zip` can.
const FILE_ENDING = /\.(txt|csv|tsv|lst|list|json|jsonl|ya?ml|xlsx?|ods|x?html?|xml|pdf|php|warc|gz|log)$/i;
const FILE_PATH = /^(\/(?!\/)|\.{1,2}([/\\]|$)|~|\\|[a-z]:[/\\])/i;
// `localhost:8080` has a port where `mailto:me` has a scheme.
const SCHEME = /^([a-z][a-z\d+.-]*):(?!\d+([/?#]|$))/i;
const HOST_NAME = /^(\[.+\]|[\w-]+(\.[\w-]+)*\.?)$/;
// Spaces, and the marks of width zero that come along when text is pasted.
const PADDING = /[\s\u200b-\u200f\u2060]/;

export type Judged = Readonly<{ url: string; why?: undefined } | { url?: undefined; why: string }>;

export function seedUrl(text: string): string {
  const { url, why } = judgeSeed(text);
  if (url !== undefined) return url;
  throw new ShoalError('BAD_SEED', 'input', `"${printable(text)}" cannot be a seed: ${why}`);
}

/** `seedUrl` without the cost of an exception, for files in which a million lines may be wrong. */
export function judgeSeed(text: string): Judged {
  const typed = unpadded(text);
  if (typed === '') return { why: 'it is empty. Give a URL, such as https://example.com/.' };
  if (/\p{Cc}/u.test(typed)) return { why: 'it has a tab, a line break or a control character in it. Remove that.' };
  const isWhole = /^https?:/i.test(typed);
  const why = isWhole ? undefined : whyNotBare(typed);
  if (why !== undefined) return { why };

  const url = URL.parse(isWhole ? typed : withScheme(typed.replace(/^\/\//, '')));
  if (url === null || !HOST_NAME.test(url.hostname) || /^https?$/.test(url.hostname)) {
    return { why: 'it has no valid host name and port. Write it like https://example.com/docs/.' };
  }
  if (url.username !== '' || url.password !== '') return { why: HAS_LOGIN };
  return { url: withoutRoute(url.href) + routeIn(url.hash) };
}

const HAS_LOGIN = 'it has a user name or password in it. Take that out, and give it with --basic-auth USER:PASSWORD.';

function whyNotBare(typed: string): string | undefined {
  const [authority = ''] = typed.replace(/^\/\//, '').split(/[/?#]/, 1);
  if (FILE_PATH.test(typed) || FILE_ENDING.test(authority) || /^file:/i.test(typed)) {
    return 'it looks like the path of a file. Give a whole URL, or a file of URLs with --seeds FILE.';
  }
  if (/^[^:]*:.*@/.test(authority) && !/^mailto:/i.test(typed)) return HAS_LOGIN;
  const scheme = SCHEME.exec(typed)?.[1];
  if (scheme !== undefined && !scheme.includes('.')) return 'shoal fetches only http:// and https:// URLs.';
  if (authority.includes('@')) return 'it looks like an email address. Give a URL, such as https://example.com/.';
  // The URL Standard would read 42 as the address 0.0.0.42.
  if (/^[\d.]+(:\d+)?$/.test(authority) && authority.split('.').length !== 4) {
    return 'it is a number, not a host name. Give a URL, such as https://example.com/.';
  }
  return undefined;
}

/** Public names have certificates. Addresses, local names and other ports are mostly test servers, which have none. */
function withScheme(bare: string): string {
  const [, host = '', port] = /^(\[[^\]]*\]|[^:/?#]*)(?::(\d+))?/.exec(bare) ?? [];
  const isLocal = /^\[|^[\d.]+$|\.localhost\.?$/i.test(host) || !/[.。]./.test(host);
  const isSecure = port === undefined ? !isLocal : Number(port) === 443;
  return `${isSecure ? 'https' : 'http'}://${bare}`;
}

export function unpadded(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && PADDING.test(text.charAt(start))) start++;
  while (start < end && PADDING.test(text.charAt(end - 1))) end--;
  return text.slice(start, end);
}

/** A seed as it may be shown in a message: short, with no login and no control characters. */
export function printable(text: string): string {
  // A password may itself hold slashes and @ signs, so all that could be one goes.
  const at = text.lastIndexOf('@');
  const masked = at < 0 ? text : `${/^\s*[a-z]+:\/\//i.exec(text)?.[0] ?? ''}…${text.slice(at)}`;
  return (masked.length > 200 ? `${masked.slice(0, 200)}…` : masked).replace(/\p{Cc}/gu, ' ').trim();
}
