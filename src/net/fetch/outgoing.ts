// The request as it is sent, and as it may be shown. Both come from one list, so they differ only by the secrets.
import type { FetchRequest, RawHeaders } from '../../ports/fetcher.js';
import { ACCEPT_ENCODING } from '../../web/http/content-coding.js';
import { headerValue } from '../../web/http/headers.js';
import type { HttpProxy } from './proxy.js';
import type { Target } from './target.js';

export type Outgoing = Readonly<{
  method: 'GET' | 'POST';
  body: Buffer | undefined;
  /** The path and query; or the whole URL, for a proxy. */
  path: string;
  /** Set where the request is read by a proxy: the flag or variable that named it. */
  forwardedBy: string | undefined;
  /** `host` first, then the public headers, then the secret ones. */
  headers: RawHeaders;
  /** The `host` line as it is shown, and the lines of the other public headers. */
  shownHost: string;
  shownLines: string;
  /** What HTTP does not allow in it, if anything. Names no secret. */
  fault: string | undefined;
}>;

const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
const FORBIDDEN_IN_VALUE = /[^\t\x20-\x7e\x80-\xff]/;
const FORBIDDEN_IN_PATH = /[^\x21-\xff]/;
/** These steer the connection or describe a request body, so they are not the caller's to set. */
const NOT_PASSED_ON =
  /^(host|(proxy-)?connection|keep-alive|upgrade|http2-settings|te|expect|content-length|transfer-encoding)$/i;

export function prepare(request: FetchRequest, target: Target, path: string, proxy: HttpProxy | undefined): Outgoing {
  // Inside a tunnel the request is read by the site, which must not see the proxy's credentials.
  const forwarder = target.secure ? undefined : proxy;
  const secrets = forwarder?.authorization
    ? [...request.secretHeaders, 'Proxy-Authorization', forwarder.authorization]
    : request.secretHeaders;
  const secretHost = headerValue(secrets, 'host');
  const host = secretHost ?? headerValue(request.headers, 'host') ?? target.authority;

  const headers = ['host', host];
  let shownLines = '';
  let fault = FORBIDDEN_IN_PATH.test(path) ? 'a character in its URL' : undefined;
  if (FORBIDDEN_IN_VALUE.test(host)) fault = 'a character in its Host header';

  const add = (name: string, value: string, secret: boolean): void => {
    if (NOT_PASSED_ON.test(name)) return;
    if (!secret && secrets.length > 0 && headerValue(secrets, name.toLowerCase()) !== undefined) return;
    if (!TOKEN.test(name) || FORBIDDEN_IN_VALUE.test(value)) {
      fault = secret ? 'a character in --header or --cookies' : `a character in its ${JSON.stringify(name)} header`;
      return;
    }
    headers.push(name, value);
    if (!secret) shownLines += `${name}: ${value}\r\n`;
  };
  const addAll = (list: RawHeaders, secret: boolean): void => {
    for (let i = 0; i < list.length; i += 2) add(list[i] as string, list[i + 1] as string, secret);
  };
  addAll(request.headers, false);
  if (headerValue(request.headers, 'accept-encoding') === undefined) add('Accept-Encoding', ACCEPT_ENCODING, false);
  const { body } = request;
  if (body) {
    headers.push('content-length', `${body.length}`);
    shownLines += `content-length: ${body.length}\r\n`;
  }
  addAll(secrets, true);

  const shownHost = secretHost === undefined ? `host: ${host}\r\n` : '';
  return {
    method: body ? 'POST' : 'GET',
    body,
    path: forwarder ? target.origin + path : path,
    forwardedBy: forwarder?.source,
    headers,
    shownHost,
    shownLines,
    fault,
  };
}

/** The head without its secrets. The first two headers are spelled and placed as undici writes them. */
export function showHttp1(
  { method, path, shownHost, shownLines }: Outgoing,
  connection: 'keep-alive' | 'close',
): string {
  return `${method} ${path} HTTP/1.1\r\n${shownHost}connection: ${connection}\r\n${shownLines}\r\n`;
}

/** HTTP/2 sends no text, so this is the same request in HTTP/1's notation, with `host` for `:authority`. */
export function showHttp2({ method, path, shownHost, shownLines }: Outgoing): string {
  return `${method} ${path} HTTP/2\r\n${shownHost}${shownLines.replace(/^[^:]+/gm, (name) => name.toLowerCase())}\r\n`;
}
