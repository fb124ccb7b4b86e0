// The values that go into requests. Each parser returns a spelling that can be sent, and that it would accept again.
import { isIP } from 'node:net';
import { badSetting } from '../base/refusal.js';
import { DIRECT } from '../ports/fetcher.js';

const TOKEN = /^[!#$%&'*+.^_`|~0-9a-z-]+$/i; // RFC 9110 §5.6.2
const CONTROL = /(?!\t)\p{Cc}/u;

// These frame the message or steer the connection, so a wrong one would corrupt the exchange or its record.
const RESERVED_HEADERS = new Set([
  'accept-encoding',
  'connection',
  'content-length',
  'expect',
  'host',
  'keep-alive',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
]);

export function splitHeader(line: string): [name: string, value: string] {
  const colon = line.indexOf(':');
  return colon < 0 ? ['', ''] : [line.slice(0, colon).trim(), line.slice(colon + 1).trim()];
}

export function parseHeader(text: string): string {
  const [name, value] = splitHeader(text);
  if (!TOKEN.test(name)) throw badSetting("A header is a name, a colon and a value, such as 'X-Token: abc'.");
  const lowerName = name.toLowerCase();
  if (lowerName === 'user-agent') throw badSetting('User-Agent has a setting of its own. Use --user-agent.');
  if (lowerName === 'proxy-authorization') throw badSetting("Put the proxy's login in the URL given to --proxy.");
  if (RESERVED_HEADERS.has(lowerName)) throw badSetting(`shoal decides ${name} itself. Leave this header out.`);
  if (CONTROL.test(value)) throw badSetting(`The value of ${name} has a line break or a control character. Remove it.`);
  return `${name}: ${value}`;
}

export function parseLogin(text: string): string {
  if (!text.includes(':')) throw badSetting('The login has no colon. Write it as USER:PASSWORD.');
  if (CONTROL.test(text)) throw badSetting('The login has a line break or a control character. Remove it.');
  return text;
}

export function parseUserAgent(text: string): string {
  if (/^[ -~]+$/.test(text.trim())) return text.trim();
  throw badSetting('A user agent is one line of printable ASCII. Remove line breaks and accented letters.');
}

export function parseContact(text: string): string {
  const typed = text.trim();
  const url = URL.parse(/^[^\s:/@]+@[^\s:/@]+$/.test(typed) ? `mailto:${typed}` : typed);
  if (url === null || !/^(https?|mailto):$/.test(url.protocol) || /\s/.test(typed)) {
    throw badSetting('The contact must be a whole URL, such as https://example.com/bot, or an email address.');
  }
  if (url.username || url.password) throw badSetting('Every site sees the contact. Take the login out of it.');
  return url.href;
}

export function parseProxy(text: string): string {
  if (text.trim().toLowerCase() === DIRECT) return DIRECT;
  const url = URL.parse(text.includes('://') ? text.trim() : `http://${text.trim()}`);
  if (url === null || url.protocol !== 'http:' || url.pathname + url.search + url.hash !== '/') {
    throw badSetting(
      'Write the proxy as http://[USER:PASSWORD@]HOST:PORT, with the login URL-encoded. No other kind works.',
    );
  }
  return url.href.slice(0, -1);
}

export function parseDnsServer(text: string): string {
  const typed = text.trim();
  if (isIP(typed) === 6) return `[${typed}]:53`;
  const [, v4, v6, port = '53'] = /^(?:([\d.]+)|\[(.+)\])(?::(\d+))?$/.exec(typed) ?? [];
  const isAddress = isIP(v4 ?? '') === 4 || isIP(v6 ?? '') === 6;
  if (isAddress && Number(port) >= 1 && Number(port) <= 65_535) return `${v4 ?? `[${v6}]`}:${Number(port)}`;
  throw badSetting(`"${text}" is not an IP address and port. Write it like 192.0.2.1:53 or [2001:db8::1]:53.`);
}
