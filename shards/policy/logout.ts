// A crawl with credentials acts as their owner, so it keeps off links that log out or delete. Only the address is judged.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import type { Reason } from '../../src/reasons/reason.js';
import type { Settings } from '../../src/settings/settings.js';
import type { Address } from '../../src/web/url/address.js';
import { routeIn } from '../../src/web/url/route.js';
import type { Rules } from './rules.js';

const LEAVES = '(?:log|sign)-?(?:out|off)|abmelden|ausloggen|deconnexion|cerrar-sesion|end-session';
const DELETES = 'delete|destroy|remove|trash|purge|revoke|unsubscribe|deactivate';
// A verb and one more word, as in delete-account. More words make an article's name, as in how-to-delete-files.
const VERB = new RegExp(`^(?:(${LEAVES}|${DELETES})(?:-[a-z\\d]+)?|[a-z]+-(${LEAVES}|${DELETES}))$`);
// logout.php acts, and logout.svg is an icon.
const SCRIPT_SUFFIX = /\.(?:php\d?|aspx?|ashx|jsp|do|action|cgi|pl|cfm|html?)$/i;
const SEARCH_PARAMETERS = ['q', 's', 'query', 'search', 'tag'];
const LOGIN_NAME = /(?:^|[^a-z])(?:log[_-]?[io]n|sign[_-]?in|anmelden|sso)(?:[^a-z]|$)/i;

export const hasCredentials = ({ secretHeaders, cookies, login }: Settings): boolean =>
  secretHeaders.length > 0 || cookies.length > 0 || login !== undefined;

/** Why the link is not followed, if it is not. A seed was asked for by name. */
export function harmOf(claim: Claim, address: Address, rules: Rules): Reason | undefined {
  const { settings } = rules;
  if (!hasCredentials(settings) || settings.followLogout || (claim.depth === 0 && !claim.redirects)) return undefined;
  const { login } = settings;
  const sites = [claim.seed, ...(login ? [login.url] : [])].map((url) => rules.urls.parse(url)?.site);
  if (!sites.includes(address.site)) return undefined;
  const verb = harmfulVerbIn(address.url);
  if (verb !== undefined) return ['logout-link', verb];
  return login && isOnlyForLogin(login.url, address.url) ? ['login-page'] : undefined;
}

/** A form can also stand on the home page, which is wanted. */
export function isOnlyForLogin(loginUrl: string, url: string): boolean {
  if (isNamedLogin(loginUrl)) return isSamePage(loginUrl, url);
  return url === loginUrl && LOGIN_NAME.test(routeIn(new URL(url).hash));
}

export function harmfulVerbIn(url: string): string | undefined {
  const parsed = new URL(url);
  const route = routeIn(parsed.hash);
  // A route has a path and a query of its own.
  return verbIn(parsed) ?? (route === '' ? undefined : verbIn(new URL(`${parsed.origin}/${route.slice(2)}`)));
}

function verbIn({ pathname, searchParams }: URL): string | undefined {
  const segments = pathname.split('/').map((segment) => segment.replace(/;.*/, '').replace(SCRIPT_SUFFIX, ''));
  const parameters = [...searchParams].flatMap(([name, value]) =>
    SEARCH_PARAMETERS.includes(name) ? [] : [name, value],
  );
  for (const text of [...segments, ...parameters]) {
    // A wiki puts a namespace first, as in Special:UserLogout.
    const words = text
      .slice(text.lastIndexOf(':') + 1)
      .replace(/([a-z])([A-Z])/g, '$1-$2')
      .replaceAll('_', '-');
    const match = VERB.exec(words.toLowerCase());
    if (match) return match[1] ?? match[2];
  }
  return undefined;
}

export function isNamedLogin(url: string): boolean {
  const { pathname, search } = new URL(url);
  return LOGIN_NAME.test(pathname) || /[=:](?:user)?log[_-]?in(?:&|$)/i.test(search);
}

/** Whether `url` is the page `of`, whatever it adds to the query, such as the way back. */
export function isSamePage(of: string, url: string): boolean {
  const [page, other] = [new URL(of), new URL(url)];
  if (page.host !== other.host || page.pathname !== other.pathname) return false;
  return (
    LOGIN_NAME.test(page.pathname) ||
    [...page.searchParams].every(([name, value]) => other.searchParams.get(name) === value)
  );
}
