// The body of `POST /crawl`, checked whole before anything changes.
//
// Invariant: nothing in it can open a private address, name a file or run code. Settings pass by a list of harmless
// kinds, so a new kind is refused until it is added here.
import { seedUrl } from '../../../src/seeds/seed-url.js';
import { gatherSettings } from '../../../src/settings/gather.js';
import type { Given } from '../../../src/settings/settings.js';
import { SETTINGS, settingNamed } from '../../../src/settings/table.js';
import { didYouMean } from '../../../src/text/nearest.js';
import { checkPattern } from './guard.js';
import { refusal } from './problem.js';

const HARMLESS_KINDS = 'switch count duration size choice family pattern parameter header login agent contact'.split(
  ' ',
);
// Of a harmless kind, but these run a page's scripts, guard the operator's disk, or weaken TLS.
const OPERATORS_OWN = ['render', 'allow-post', 'follow-logout', 'min-free', 'legacy-tls'];
// Every pattern is tried on every link.
export const MAX_VALUES = 100;

export const API_SETTINGS = SETTINGS.filter(
  ({ name, kind }) => HARMLESS_KINDS.includes(kind) && !OPERATORS_OWN.includes(name),
);

type CrawlOrder = Readonly<{ urls: string[]; given: Given }>;

export async function crawlOrderOf({
  urls = [],
  settings = {},
  ...beside
}: Record<string, unknown>): Promise<CrawlOrder> {
  if (!Array.isArray(urls) || urls.some((url) => typeof url !== 'string')) {
    throw refusal('BAD_SEED', 'urls must be a list of strings, as in {"urls": ["https://example.com/"]}.');
  }
  if (typeof settings !== 'object' || Array.isArray(settings)) {
    throw refusal('BAD_SETTING', 'settings must be an object, as in {"max-pages": 100}.');
  }
  const named = Object.entries({ ...settings, ...beside });
  if (urls.length + named.length === 0) throw refusal('BAD_SEED', 'There is nothing to add. Give urls or a setting.');
  const flags = Object.fromEntries(named.map(([name, value]) => [name, textsOf(name, value)]));
  return { urls: [...new Set(urls.map(seedUrl))], given: (await gatherSettings({ flags, env: {}, dashes: '' })).given };
}

function textsOf(name: string, value: unknown): string[] {
  const setting = settingNamed(name);
  if (!setting) {
    const shown = name.slice(0, 100);
    const hint = didYouMean(shown, ['urls', ...API_SETTINGS.map((known) => known.name)]) || ' See /openapi.json.';
    throw refusal('BAD_SETTING', `"${shown}" is no setting.${hint}`);
  }
  if (!API_SETTINGS.includes(setting)) {
    throw refusal('FORBIDDEN_SETTING', `The API does not take ${name}. Set it on the machine: shoal add --${name}`);
  }
  const values: unknown[] = [value ?? 'none'].flat();
  const most = setting.repeatable ? MAX_VALUES : 1;
  if (values.length > most || values.some((each) => typeof each === 'object')) {
    throw refusal('BAD_SETTING', `${name} takes ${most === 1 ? 'one plain value' : `up to ${most} plain values`}.`);
  }
  const texts = values.map(String);
  if (setting.kind === 'pattern') texts.forEach(checkPattern);
  return texts;
}
