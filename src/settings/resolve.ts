// From what the user has said (`Given`) to what a crawl runs on (`Settings`). Every default is here.
import { orUndefined } from '../base/errors.js';
import { badSetting, located } from '../base/refusal.js';
import { VERSION } from '../base/version.js';
import { didYouMean } from '../text/nearest.js';
import { DEFAULT_ROLL_BYTES } from '../warc/series.js';
import type { Cookie } from '../web/http/cookie.js';
import { FAMILIES, type Family, TEXT_FAMILIES } from '../web/http/family.js';
import { KINDS } from './kinds.js';
import { loginOf } from './login-file.js';
import { splitHeader } from './request-values.js';
import type { Given } from './settings.js';
import { NO_LIMIT, type Row, SETTINGS, type Setting, settingNamed } from './table.js';

export const PROJECT_URL = 'https://github.com/shoal-crawler/shoal';

type Choices<List> = List extends `${infer First}|${infer Rest}` ? First | Choices<Rest> : List;
type One<R extends Row> = R extends { kind: 'choice'; value: infer List }
  ? Choices<List>
  : ReturnType<(typeof KINDS)[R['kind']]['parse']>;

/** A checked `Given`, typed from the table, so that a misspelt name or a wrong type below does not compile. */
type Values = { readonly [R in Row as R['name']]?: R extends { repeatable: true } ? readonly One<R>[] : One<R> };

export function resolveSettings(given: Given) {
  const said = mergeGiven({}, given) as Values;
  const web = said.scope === 'web';
  const archive = said.preset === 'archive';
  const maxPagesPerHost = said['max-pages-per-host'] ?? (web ? 100_000 : NO_LIMIT);
  return {
    scope: said.scope ?? 'host',
    include: said.include ?? [],
    exclude: said.exclude ?? [],
    outsideLinks: said['outside-links'] ?? false,
    order: said.order ?? 'breadth',
    maxPages: said['max-pages'],
    maxPagesPerHost: maxPagesPerHost === NO_LIMIT ? undefined : maxPagesPerHost,
    maxDepth: said['max-depth'],
    maxTimeMs: said['max-time'],
    maxBytes: said['max-bytes'],
    minFreeBytes: said['min-free'] ?? 500e6,
    maxUrlLength: said['max-url-length'] ?? 2000,
    maxPathRepeats: said['max-path-repeats'] ?? 3,
    maxHostsPerSite: said['max-hosts-per-site'] ?? 1000,
    trapBudget: said['trap-budget'] ?? 1000,
    /** In the form that block-list.ts gives it. */
    blockList: said['block-list'],
    /** The rules of the content filter, one a line. */
    filter: said.filter,
    assets: said.assets ?? (archive ? 'all' : web ? 'none' : 'code'),
    outsideAssets: said['outside-assets'] ?? true,
    followJson: said['follow-json'] ?? [],
    render: said.render ?? 'never',
    click: said.click ?? [],
    waitFor: said['wait-for'],
    maxScrolls: said['max-scrolls'] ?? 50,
    allowPost: said['allow-post'] ?? [],
    types: familiesOf(said.types ?? (archive ? ['all'] : [])),
    stripParams: said['strip-param'] ?? [],
    ignoreQuery: said['ignore-query'] ?? false,
    /** Whether to look for sitemaps. Those in `sitemapUrls` are read in any case. */
    sitemaps: said.sitemaps ?? true,
    sitemapUrls: said.sitemap ?? [],
    delayMs: said.delay ?? (web ? 15_000 : 1000),
    loopbackDelayMs: said.delay ?? 0,
    concurrency: said.concurrency ?? 300,
    hostConcurrency: said['host-concurrency'] ?? 1,
    /** The text that stands in for the robots.txt of the seeds' hosts. */
    robotsText: said['robots-file'],
    followNofollow: said['follow-nofollow'] ?? false,
    maxRedirects: said['max-redirects'] ?? 3,
    timeoutMs: said.timeout ?? (archive ? 600_000 : 60_000),
    maxSizeBytes: said['max-size'] ?? (archive ? 250e6 : 10e6),
    retries: said.retries ?? 3,
    allowNet: said['allow-net'] ?? [],
    /** For the seeds' hosts only, with `--basic-auth` among them. Names and values alternate. */
    secretHeaders: secretHeadersOf(said.header ?? [], said['basic-auth']),
    cookies: cookiesOnWire(said.cookies ?? []),
    login: said.login === undefined ? undefined : loginOf(said.login),
    followLogout: said['follow-logout'] ?? false,
    /** `s3://bucket/prefix`, where the WARC files are uploaded. */
    archive: said.archive,
    dropUploaded: said['drop-uploaded'] ?? false,
    warcSizeBytes: said['warc-size'] ?? DEFAULT_ROLL_BYTES,
    dns: said.dns,
    ca: said.ca,
    proxy: said.proxy,
    legacyTls: said['legacy-tls'] ?? false,
    /** URLs that answer whenever our own network works. */
    baseline: said.baseline ?? [],
    /** The whole header. It always names shoal and a URL. */
    userAgent: userAgentOf(said['user-agent'], said.contact),
  };
}

/** `pdf` means "PDFs too", since without HTML there are no links to follow; `html,pdf` means just those two. */
function familiesOf(names: readonly string[]): readonly Family[] {
  if (names.includes('all')) return [...FAMILIES];
  const wanted = TEXT_FAMILIES.some((family) => names.includes(family)) ? names : [...TEXT_FAMILIES, ...names];
  return FAMILIES.filter((family) => wanted.includes(family));
}

/** A header's characters each stand for one byte, so text goes as its UTF-8 bytes. */
const onWire = (text: string): string => Buffer.from(text).toString('latin1');

const cookiesOnWire = (cookies: readonly Cookie[]): readonly Cookie[] =>
  cookies.map((cookie) => ({ ...cookie, name: onWire(cookie.name), value: onWire(cookie.value) }));

function secretHeadersOf(lines: readonly string[], login: string | undefined): readonly string[] {
  const headers = lines.map((line) => splitHeader(line).map(onWire));
  if (login === undefined) return headers.flat();
  const others = headers.filter(([name]) => name?.toLowerCase() !== 'authorization');
  return [...others.flat(), 'Authorization', `Basic ${Buffer.from(login).toString('base64')}`];
}

/** A site's owner must be able to tell what is asking, and where to complain. */
function userAgentOf(typed = '', contact?: string): string {
  const urls = /(https?:\/\/|mailto:)\S+/gi;
  const namesShoal = /\bshoal\b/i.test(typed.replace(urls, ''));
  const namesContact = contact === undefined ? typed.match(urls) !== null : typed.includes(contact);
  const parts = [typed, namesShoal ? '' : `shoal/${VERSION}`, namesContact ? '' : `(+${contact ?? PROJECT_URL})`];
  return parts.filter((part) => part !== '').join(' ');
}

/** A fresh value replaces the remembered one whole, lists too; a fresh null brings the default back. */
export function mergeGiven(remembered: Given, fresh: Given): Given {
  const entries = [remembered, fresh].flatMap((given) => Object.entries(given));
  const latest = new Map(entries.filter(([, value]) => value !== undefined));
  return Object.fromEntries([...latest].filter(([, value]) => value !== null));
}

/** Holds settings that come over RPC or from disk to the same rules as typed ones. Empty text gives none. */
export function checkGiven(json: string): Given {
  // The parser's own message quotes the text, which may hold a secret.
  const given: unknown = orUndefined(() => JSON.parse(json || '{}'));
  if (typeof given !== 'object' || given === null || Array.isArray(given)) {
    throw badSetting('The settings are not a JSON object. Give one that has flag names as its keys.');
  }
  for (const [name, value] of Object.entries(given)) {
    const setting = settingNamed(name);
    if (setting === undefined) {
      const names = SETTINGS.map((known) => known.name);
      throw badSetting(`"${name}" is no setting.${didYouMean(name, names) || ' It may come from a newer shoal.'}`);
    }
    try {
      if (value !== null) checkValue(setting, value);
    } catch (error) {
      throw located(name, error);
    }
  }
  return given as Given;
}

function checkValue(setting: Setting, value: unknown): void {
  const holds = (item: unknown): boolean => KINDS[setting.kind].holds(item, setting);
  if (setting.repeatable ? Array.isArray(value) && value.every(holds) : holds(value)) return;
  const shape = setting.repeatable ? 'a list of text' : 'one value';
  throw badSetting(`The value has the wrong form. Give ${shape}, with durations in milliseconds and sizes in bytes.`);
}
