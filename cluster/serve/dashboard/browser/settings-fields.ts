// The fields in which a crawl's settings are shown and changed, and the body of `POST /crawl` that they stand for.
import type { Family } from '../../../../src/web/http/family.js';
import { type Child, html } from './dom.js';
import { SCOPES, TITLES } from './form-words.js';
import { field, input, options, type Values } from './forms.js';
import { addressesIn } from './typed-addresses.js';
import { note } from './widgets.js';

/** The `items` of `GET /settings`. */
export type InForce = readonly Readonly<{
  name: string;
  value: string | number | boolean | null | readonly string[];
  given: boolean;
}>[];
type Name = keyof typeof TITLES;

export const NO_LIMIT = /^(?:no\s*limit|none|unlimited|∞)$/i;
/** Left empty, these have no limit. Any other field then has its usual value. */
const LIMITS: readonly Name[] = ['max-pages', 'max-depth', 'max-time', 'max-bytes', 'max-pages-per-host'];
const SWITCHES: readonly Name[] = ['assets', 'types', 'outside-links', 'follow-nofollow'];
const CEILINGS: readonly Name[] = ['timeout', 'max-size', 'max-redirects'];
const TRAPS: readonly Name[] = ['max-url-length', 'max-path-repeats', 'max-hosts-per-site', 'trap-budget'];
const BESIDE_PDF: readonly Family[] = ['image', 'audio', 'video', 'font', 'archive', 'other'];

const settingIn = (inForce: InForce, wanted: Name) => inForce.find(({ name }) => name === wanted);
const listIn = (inForce: InForce, name: Name): string[] => [settingIn(inForce, name)?.value ?? []].flat().map(String);

/** What a field holds before the user has touched it. */
function shownIn(inForce: InForce, name: Name): string {
  const values = listIn(inForce, name);
  const ticked = { assets: 'all', types: 'pdf' }[name as string] ?? 'true';
  if (SWITCHES.includes(name)) return values.includes(ticked) || values.includes('all') ? 'on' : '';
  if (name === 'scope') return values[0] ?? 'host';
  if (LIMITS.includes(name)) return values.join();
  if (!settingIn(inForce, name)?.given) return '';
  return TRAPS.includes(name) && values.length === 0 ? 'No limit' : values.join('\n');
}

/** Without `inForce` they start a crawl, and all but the first few are folded away. */
export function settingsFields(inForce?: InForce): Child {
  const shown = (name: Name) => shownIn(inForce ?? [], name);
  const text = (name: Name) => {
    const usual = settingIn(inForce ?? [], name);
    const hint = LIMITS.includes(name) ? 'No limit' : usual?.given === false ? `Usually ${usual.value}` : 'As usual';
    return field(TITLES[name], input(name, hint, shown(name)));
  };
  const lines = (name: string, title: string, placeholder: string, value = '', required = false) =>
    field(title, html('textarea', { name, placeholder, required, rows: 2, spellcheck: 'false' }, value));
  const tick = (name: Name) =>
    html('label', { class: 'tick' }, html('input', { type: 'checkbox', name, checked: !!shown(name) }), TITLES[name]);
  const group = (title: string, about: string, ...fields: Child[]) =>
    html('fieldset', {}, html('legend', {}, title), about && note(about), html('div', { class: 'fields' }, fields));
  const folded = (title: string, ...groups: Child[]) =>
    html('details', { class: 'whole more-settings' }, html('summary', {}, title), groups);

  const adds = inForce ? 'Addresses to add to this crawl, one on each line' : 'Addresses, one on each line';
  const addresses = lines('urls', adds, 'https://example.com/', '', !inForce);
  const scope = field(TITLES.scope, html('select', { name: 'scope' }, options(SCOPES, shown('scope'))));
  const further = [
    group(
      'Parts of the site',
      'One pattern on each line. A * stands for any text.',
      lines('include', TITLES.include, 'Such as /blog/*', shown('include')),
      lines('exclude', TITLES.exclude, 'Such as /cart/*', shown('exclude')),
    ),
    group('Other limits', 'Write a time like 30min or 2h, and a size like 500MB.', LIMITS.slice(2).map(text)),
    group('Pace', 'How long a host is left alone after each request, such as 2s or 500ms.', text('delay')),
  ];
  const rare = [
    group('Each request', '', CEILINGS.map(text)),
    group('Endless sites', 'These stop at calendars and filters. Write “No limit” to lift one.', TRAPS.map(text)),
    group('On your own site', '', tick('follow-nofollow')),
  ];
  return [
    html('div', { class: 'whole' }, addresses),
    html('div', { class: 'whole fields' }, scope, LIMITS.slice(0, 2).map(text)),
    html('div', { class: 'whole fields' }, SWITCHES.slice(0, 3).map(tick)),
    inForce ? [further, folded('More settings', rare)] : folded('More settings', further, rare),
  ];
}

/** Only what the user has changed is sent, so all else stays as it is, and a default still follows the scope. */
export function crawlOrder(values: Values, inForce: InForce = []) {
  const changed = (Object.keys(TITLES) as Name[]).filter((name) => (values[name] ?? '') !== shownIn(inForce, name));
  const settings = Object.fromEntries(changed.map((name) => [name, settingFrom(name, values, inForce)]));
  return { urls: addressesIn(values.urls ?? ''), settings };
}

/** An empty list brings back the default. */
function settingFrom(name: Name, values: Values, inForce: InForce): string | boolean | string[] {
  const typed = values[name] ?? '';
  if (name === 'assets') return typed ? 'all' : values.scope === 'web' ? 'none' : 'code';
  if (name === 'types') {
    const others = listIn(inForce, name).flatMap((type) => (type === 'all' ? BESIDE_PDF : type === 'pdf' ? [] : type));
    return typed ? [...others, 'pdf'] : others;
  }
  if (SWITCHES.includes(name)) return typed !== '';
  if (name === 'include' || name === 'exclude') return typed.split(/\s*\n\s*|,\s+/).filter(Boolean);
  if (typed === '') return LIMITS.includes(name) ? 'none' : [];
  if (!NO_LIMIT.test(typed)) return typed;
  if (LIMITS.includes(name) || TRAPS.includes(name)) return 'none';
  throw new Error(`${TITLES[name]}: This always has a value. Enter one, or leave it empty for the usual.`);
}
