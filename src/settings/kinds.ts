// The kinds of value that a setting can have: how each is read from text, recognised once it is JSON, and shown.
import { X509Certificate } from 'node:crypto';
import { badSetting } from '../base/refusal.js';
import { exactDuration, exactSize, formatSize, parseCount, parseDuration, parseSize } from '../base/units.js';
import { isCidr } from '../net/fetch/guard.js';
import { parseArchive } from '../net/s3/location.js';
import { isProgramMark } from '../plugins/program-mark.js';
import { compileJsonPath } from '../text/json-path.js';
import { didYouMean } from '../text/nearest.js';
import type { Cookie } from '../web/http/cookie.js';
import { FAMILIES } from '../web/http/family.js';
import { compilePattern } from '../web/scope/patterns.js';
import { isPackedList, namesInList, readBlockList } from './block-list.js';
import { isCookie, parseCookies } from './cookies-file.js';
import { parseFilter } from './filter-file.js';
import { parseLoginFile, readLoginFile } from './login-file.js';
import * as request from './request-values.js';
import { parseSelector } from './selector-value.js';
import type { KindName, Setting } from './table.js';

export type Shown = string | number | boolean | null | readonly string[];

export type Kind<Value = unknown> = Readonly<{
  /** Reads what was typed or, for a file's kind, the file's text. Throws a refusal. */
  parse(text: string, setting: Setting): Value;
  /** Whether `parse` could have given this value. It may throw the refusal instead of saying no. */
  holds(value: unknown, setting: Setting): boolean;
  /** For `shoal config`; a repeatable setting gives its whole list. Each kind must say, since it may be secret. */
  show(value: never): Shown;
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

const HIDDEN = '(hidden)';
const asItIs = (value: Shown): Shown => value;
const sizeOfFile = (text: string): Shown => `(${formatSize(Buffer.byteLength(text))} from a file)`;
const sizeOfPlugin = (text: string): Shown => (isProgramMark(text) ? "(a program's functions)" : sizeOfFile(text));
const hostsInFile = (list: string): Shown => `(${namesInList(list)} hosts from a file)`;
const allOrEach = (families: string[]): Shown => (families.length === FAMILIES.length ? ['all'] : families);
const namesOnly = (headers: string[]): Shown => headers.map((line) => `${request.splitHeader(line)[0]}: ${HIDDEN}`);
/** The user name goes too: many proxies take their token there. */
const withoutLogin = (url: string): Shown => url.replace(/\/\/.*@/, `//${HIDDEN}@`);

function textual(parse: (text: string, setting: Setting) => string, show: Kind['show']): Kind<string> {
  return { parse, show, holds: (value, setting) => typeof value === 'string' && parse(value, setting) === value };
}

function numeric(parse: (text: string) => number, format: (amount: number) => string | number): Kind<number> {
  function bounded(amount: number, { least = 0, most = Number.MAX_SAFE_INTEGER }: Setting): number {
    if (amount < least) throw badSetting(`${format(amount)} is too little. Give at least ${format(least)}, or none.`);
    if (amount > most) throw badSetting(`${format(amount)} is too much. Give at most ${format(most)}.`);
    return amount;
  }
  return {
    parse: (text, setting) => bounded(parse(text), setting),
    holds: (value, setting) => Number.isSafeInteger(value) && bounded(value as number, setting) === value,
    show: format,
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

function parseJsonPath(text: string): string {
  compileJsonPath(text);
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
  return (await import('../plugins/read-plugin.js')).readPlugin(path, label, MAX_PLUGIN_BYTES);
}

const cookies: Kind<readonly Cookie[]> = {
  parse: parseCookies,
  holds: (value) => Array.isArray(value) && value.every(isCookie),
  show: ({ length }: Cookie[]) => (length === 0 ? null : `(${length} hidden)`),
  maxFileBytes: MAX_FILE_BYTES,
};
const onOrOff: Kind<boolean> = { parse: parseSwitch, holds: (value) => typeof value === 'boolean', show: asItIs };

export const KINDS = {
  switch: onOrOff,
  count: numeric(parseCount, Number),
  duration: numeric(parseDuration, exactDuration),
  size: numeric(parseSize, exactSize),
  choice: textual((text, setting) => parseChoice(text, choicesOf(setting)), asItIs),
  family: { ...textual((text) => parseChoice(text, [...FAMILIES, 'all']), allOrEach), commas: true },
  pattern: textual(parsePattern, asItIs),
  parameter: { ...textual(parseParameter, asItIs), commas: true },
  cidr: { ...textual(parseCidr, asItIs), commas: true },
  header: textual(request.parseHeader, namesOnly),
  login: textual(request.parseLogin, () => HIDDEN),
  form: { ...textual(parseLoginFile, () => HIDDEN), maxFileBytes: MAX_FILE_BYTES, read: readLoginFile },
  jsonpath: textual(parseJsonPath, asItIs),
  selector: textual(parseSelector, asItIs),
  agent: textual(request.parseUserAgent, asItIs),
  contact: textual(request.parseContact, asItIs),
  url: textual(parseUrl, asItIs),
  proxy: textual(request.parseProxy, withoutLogin),
  bucket: textual(parseArchive, asItIs),
  dns: textual(request.parseDnsServer, asItIs),
  robots: { ...textual(String, sizeOfFile), maxFileBytes: MAX_FILE_BYTES },
  certificates: { ...textual(parseCertificates, sizeOfFile), maxFileBytes: MAX_FILE_BYTES },
  cookies,
  filter: { ...textual(parseFilter, sizeOfFile), maxFileBytes: MAX_FILE_BYTES },
  plugin: { ...textual(String, sizeOfPlugin), maxFileBytes: MAX_PLUGIN_BYTES, read: readPlugin },
  hosts: { parse: String, holds: isPackedList, show: hostsInFile, read: readBlockList },
} satisfies Record<KindName, Kind>;
