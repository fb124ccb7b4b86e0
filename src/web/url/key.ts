// Invariant: two URLs share a key only if any reasonable server takes them for one page. A missed duplicate costs one
// fetch, while a false one loses a page. So case, trailing slashes, `//` and `index.html` are left alone.
import type { KeyRules } from './address.js';
import { escapeNonAscii, normalisePercent } from './percent.js';

// Only names that no site is likely to use for its content: `ref`, `source` and `id` are not here.
const TRACKING_PREFIXES = ['utm_', 'mtm_', 'hsa_'];
const TRACKING_NAMES = new Set(
  `gclid gclsrc dclid gbraid wbraid gad_source srsltid _ga _gl fbclid igshid msclkid yclid twclid ttclid li_fat_id
   mc_cid mc_eid mkt_tok _hsenc _hsmi __hstc __hssc __hsfp pk_campaign pk_kwd`.split(/\s+/),
);

// The session ids that web frameworks put in links for a client that they think takes no cookies.
const SESSION_NAME = /^(?:jsessionid|phpsessid|aspsessionid[a-z]*|cfid|cftoken|oscsid|zenid)$/;
const PATH_SESSION = /;jsessionid=[^/;]*/i;

const STRAY_PERCENT = /%(?![0-9a-f]{2})/i;
const PLAIN_PAIR = /^[\w.-]+=/;

/** Gives the function from a URL's path and query to those of its duplicate key. */
export function pathKeyFor(rules: KeyRules): (path: string) => string {
  const stripped = new Set(rules.stripParams.map((name) => normalisePercent(escapeNonAscii(name))));
  const matters = (parameter: string): boolean => {
    const name = nameOf(parameter);
    return parameter !== '' && !stripped.has(name) && !isTracking(name.toLowerCase());
  };
  return (path) => {
    const mark = path.indexOf('?');
    if (mark < 0) return respell(withoutSession(path));
    const pathname = respell(withoutSession(path.slice(0, mark)));
    if (rules.ignoreQuery) return pathname;
    const query = path.slice(mark + 1);
    const parameters = query.split('&').map(respell).filter(matters);
    return parameters.length === 0 ? pathname : `${pathname}?${inOrder(parameters).join('&')}`;
  };
}

const withoutSession = (pathname: string): string =>
  pathname.includes(';') ? pathname.replace(PATH_SESSION, '') : pathname;

function respell(text: string): string {
  // Decoding after a stray `%` could forge an escape: `%%32F` would become `%2F`.
  return STRAY_PERCENT.test(text) ? text : normalisePercent(text);
}

function nameOf(parameter: string): string {
  const equals = parameter.indexOf('=');
  return equals < 0 ? parameter : parameter.slice(0, equals);
}

function isTracking(name: string): boolean {
  return (
    TRACKING_NAMES.has(name) || SESSION_NAME.test(name) || TRACKING_PREFIXES.some((prefix) => name.startsWith(prefix))
  );
}

/** Sorts a query that reads as a dictionary. In a list (`a=1&a=2`, `a[]=1`) or a route (`/topic/7&x`), order counts. */
function inOrder(parameters: string[]): string[] {
  if (parameters.length === 1 || !parameters.every((parameter) => PLAIN_PAIR.test(parameter))) return parameters;
  return new Set(parameters.map(nameOf)).size === parameters.length ? parameters.sort() : parameters;
}
