// Which HTTP proxy a target is reached through: that of --proxy, or else of the variables that curl reads. A proxy is
// sent plain requests with their whole URL, and asked for a tunnel to each https origin.
//
// Invariant: a variable's value stays in this process, and no message repeats it, since it may hold a password.
import { unescape as percentDecode } from 'node:querystring';
import { ShoalError } from '../../base/errors.js';
import { DIRECT, type Failure } from '../../ports/fetcher.js';
import { worded } from '../../reasons/reason.js';
import { proxyUnusable } from './failures.js';
import { exemptionsOf } from './no-proxy.js';
import { parseTarget, type Target } from './target.js';

/** `authorization` is a secret. `source` is the flag or variable that named it. */
export type HttpProxy = Readonly<{ target: Target; source: string; authorization?: string }>;

/** With neither, the way is direct. A proxy that cannot be used is a failure: going round it could betray the user. */
export type Route = Readonly<{ proxy?: HttpProxy; failure?: Failure }>;

const NO_PROXY: Route = {};

export function createRouter(given: string | undefined, env: NodeJS.ProcessEnv): (target: Target) => Route {
  if (given === DIRECT) return () => NO_PROXY;
  const byFlag = given === undefined ? undefined : routeThrough(given, '--proxy');
  if (byFlag?.failure) throw new ShoalError('BAD_PROXY', 'input', worded(byFlag.failure.reason));
  const byVariable = (...names: string[]): Route => {
    const name = [...names, 'all_proxy', 'ALL_PROXY'].find((each) => env[each]?.trim());
    return name === undefined ? NO_PROXY : routeThrough(env[name] as string, name);
  };
  // Under CGI, HTTP_PROXY is the `Proxy` header of somebody's request.
  const plain = byFlag ?? (env.REQUEST_METHOD ? byVariable('http_proxy') : byVariable('http_proxy', 'HTTP_PROXY'));
  const secure = byFlag ?? byVariable('https_proxy', 'HTTPS_PROXY');
  const isExempt = exemptionsOf(env.no_proxy || env.NO_PROXY || '');
  return (target) => {
    const route = target.secure ? secure : plain;
    return route === NO_PROXY || isExempt(target.host) ? NO_PROXY : route;
  };
}

function routeThrough(text: string, source: string): Route {
  const url = URL.parse(text.includes('://') ? text.trim() : `http://${text.trim()}`);
  // A `/`, `?` or `#` in a password would turn its beginning into the host and port, which messages show.
  const isWhole = url?.protocol === 'http:' && !(url.pathname + url.search + url.hash).includes('@');
  const target = isWhole ? parseTarget(url.origin) : undefined;
  if (url === null || target === undefined) return { failure: proxyUnusable(source) };
  if (url.username === '' && url.password === '') return { proxy: { target, source } };
  const credentials = `${percentDecode(url.username)}:${percentDecode(url.password)}`;
  return { proxy: { target, source, authorization: `Basic ${Buffer.from(credentials).toString('base64')}` } };
}
