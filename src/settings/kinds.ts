// The kinds of value that a setting can have: how each is read from text, and recognised once it is JSON.

import { X509Certificate } from 'node:crypto';
import { badSetting } from '../base/refusal.js';
import { exactDuration, exactSize, parseCount, parseDuration, parseSize } from '../base/units.js';
import { isCidr } from '../net/fetch/guard.js';
import { parseArchive } from '../net/s3/location.js';
import { didYouMean } from '../text/nearest.js';
import { readTextFile } from '../text/text-file.js';
import type { Cookie } from '../web/http/cookie.js';
import { FAMILIES } from '../web/http/family.js';
import { compilePattern } from '../web/scope/patterns.js';
import { isPackedList, readBlockList } from './block-list.js';
import { isCookie, parseCookies } from './cookies-file.js';
import { parseFilter } from './filter-file.js';
import { parseContact, parseDnsServer, parseHeader, parseLogin, parseProxy, parseUserAgent } from './request-values.js';
import type { KindName, Setting } from './table.js';

export type Kind<Value = unknown> = Readonly<{
  /** Reads what was typed or, for a file's kind, the file's text. Throws a refusal. */
  parse(text: string, setting: Setting): Value;
  /** Whether `parse` could have given this value. It may throw the refusal instead of saying no. */
  holds(value: unknown, setting: Setting): boolean;
  /** Commas part several values, since none can contain one. */
  commas?: boolean;
  /** What is typed is a path. The content travels with the settings to every shard, so it has a limit. */
  maxFileBytes?: number;
  /** What is typed is the path of a file that is too large to hold as text, or is slow to check. This reads it, in place of `parse`. */
  read?(path: string, label: string): Promise<Value>;
}>;

// RFC 9309 §2.5 asks crawlers to read 500 KiB of robots.txt; a whole system's certificates take about half that.
const MAX_FILE_BYTES = 512_000;
// Room for a bundle with a library or two.
const MAX_PLUGIN_BYTES = 2_000_000;

function textual(parse: (text: string, setting: Setting) => string): Kind<string> {
  return { parse, holds: (value, setting) => typeof value === 'string' && parse(value, setting) === value };
}

function numeric(parse: (text: string) => number, format: (amount: number) => string): Kind<number> {
  function bounded(amount: number, { least = 0, most = Number.MAX_SAFE_INTEGER }: Setting): number {
    if (amount < least) throw badSetting(`${format(amount)} is too little. Give at least ${format(least)}, or none.`);
    if (amount > most) throw badSetting(`${format(amount)} is too much. Give at most ${format(most)}.`);
    return amount;
  }
  return {
    parse: (text, setting) => bounded(parse(text), setting),
    holds: (value, setting) => Number.isSafeInteger(value) && bounded(value as number, setting) === value,
  };
}

export const choicesOf = (setting: Setting): string[] => (setting.kind === 'choice' && setting.value?.split('|')) || [];

function parseChoice(text: string, choices: readonly string[]): string {
  const choice = text.trim().toLowerCase();
  if (choices.includes(choice)) return choice;
  throw badSetting(`"${text}" is not one of: ${choices.join(', ')}.${didYouMean(choice, choices)}`);
}

function parseSwitch(text: string): boolean {
  if (/^(true|yes|y|on|1)$/i.test(text.trim())) return true;
  if (/^(false|no|n|off|0)$/i.test(text.trim())) return false;
  throw badSetting(`"${text}" is neither on nor off. Write true or false.`);
}

function parsePattern(text: string): string {
  compilePattern(text);
  return text;
}

function parseParameter(text: string): string {
  if (/^[^\s=&?#]+$/.test(text)) return text;
  throw badSetting('Give only the name of the parameter: sid, for ?sid=123.');
}

function parseUrl(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.username === '' && url.password === '') return url.href;
  throw badSetting('Give a whole URL without a login, like https://example.com/sitemap.xml.');
}

function parseCidr(text: string): string {
  if (isCidr(text)) return text;
  throw badSetting(`"${text}" is not a range of addresses. Write it like 10.0.0.0/8 or fd00::/8.`);
}

/** Keeps only the certificates, so that a private key in the same file is never stored. */
function parseCertificates(text: string): string {
  const blocks = text.match(/-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----/g);
  if (blocks === null) throw badSetting('The file holds no PEM certificate. Give one with "BEGIN CERTIFICATE" in it.');
  const certificates = blocks.map((block, index) => {
    try {
      return new X509Certificate(Buffer.from(block.replace(/-----[A-Z ]+-----/g, ''), 'base64')).toString();
    } catch {
      throw badSetting(`Certificate ${index + 1} in the file is damaged. Export it again.`);
    }
  });
  return certificates.join('');
}

async function readPlugin(path: string, label: string): Promise<string> {
  const source = await readTextFile(path, label, MAX_PLUGIN_BYTES);
  const { PluginThread } = await import('../plugins/thread.js');
  (await PluginThread.start(source)).abandon();
  return source;
}

const cookies: Kind<readonly Cookie[]> = {
  parse: parseCookies,
  holds: (value) => Array.isArray(value) && value.every(isCookie),
  maxFileBytes: MAX_FILE_BYTES,
};
const onOrOff: Kind<boolean> = { parse: parseSwitch, holds: (value) => typeof value === 'boolean' };

export const KINDS = {
  switch: onOrOff,
  count: numeric(parseCount, String),
  duration: numeric(parseDuration, exactDuration),
  size: numeric(parseSize, exactSize),
  choice: textual((text, setting) => parseChoice(text, choicesOf(setting))),
  family: { ...textual((text) => parseChoice(text, [...FAMILIES, 'all'])), commas: true },
  pattern: textual(parsePattern),
  parameter: { ...textual(parseParameter), commas: true },
  cidr: { ...textual(parseCidr), commas: true },
  header: textual(parseHeader),
  login: textual(parseLogin),
  agent: textual(parseUserAgent),
  contact: textual(parseContact),
  url: textual(parseUrl),
  proxy: textual(parseProxy),
  bucket: textual(parseArchive),
  dns: textual(parseDnsServer),
  robots: { ...textual((text) => text), maxFileBytes: MAX_FILE_BYTES },
  certificates: { ...textual(parseCertificates), maxFileBytes: MAX_FILE_BYTES },
  cookies,
  filter: { ...textual(parseFilter), maxFileBytes: MAX_FILE_BYTES },
  plugin: { ...textual((text) => text), maxFileBytes: MAX_PLUGIN_BYTES, read: readPlugin },
  hosts: { parse: (text: string) => text, holds: isPackedList, read: readBlockList },
} satisfies Record<KindName, Kind>;
