// What differs in a link's address from one fetch to the next, while it leads to the same thing.
import { pathKeyFor } from '../../../src/web/url/key.js';
import { withoutRandom } from './noise.js';

const withoutTracking = pathKeyFor({ stripParams: [], ignoreQuery: false });

const PASSING_NAME =
  /^(?:_|cb|ts|timestamp|rand(?:om)?|rnd|no_?cache|cache[_-]?bust\w*|sid|sess(?:ion)?[_-]?(?:id|key)?|sig(?:nature)?|hmac|exp(?:ires)?|policy|key-pair-id|x-(?:amz|goog)-.+)$|token|nonce|[cx]srf/i;
// On a file these defeat a cache. On a page they may choose a video or a thread.
const VERSION_NAME = /^(?:v|ver|version|t|rev|hash|h|build|cache)$/i;
const FILE = /\.(?!php|aspx?$|jsp$|cgi$)\w{2,5}$/i;
const STAMP = /^(?:\d{10,14}|(?=\d*[a-f])[\da-f]{6,})$/i;
const ID_NAME = /(?:^|[_-])(?:uu)?id$|[a-z]Id$/;
const FILE_HASH = /[.-](?=\d*[a-f])(?=[a-f]*\d)[\da-f]{8,}(?=\.\w{2,5}$)/;

/** What is compared of a link's absolute address. `undefined` for one that stays on the page. */
export function comparedTarget(target: string, pageUrl: string): string | undefined {
  if (!target.startsWith('http')) return target;
  const url = new URL(target);
  const address = addressOf(url);
  return address === addressOf(new URL(pageUrl)) ? undefined : address + withoutRandom(url.hash);
}

/** Words with hyphens between them are a slug, however many digits they have. */
const withoutRandomPart = (part: string): string => (/[a-z]{3}[_-][a-z]{3}/i.test(part) ? part : withoutRandom(part));

function addressOf(url: URL): string {
  const [path = '', query] = withoutTracking(url.pathname + url.search).split(/\?(.*)/s);
  const isPassing = (name: string, value: string): boolean =>
    PASSING_NAME.test(name) ||
    (value === '' && (STAMP.test(name) || (FILE.test(path) && /^[\d.]+$/.test(name)))) ||
    (VERSION_NAME.test(name) && (FILE.test(path) || STAMP.test(value) || (/^v/.test(name) && /^[\d.]+$/.test(value))));
  const kept = [...new URLSearchParams(query)]
    .filter(([name, value]) => !isPassing(name, value))
    .map(([name, value]) => `${name}=${ID_NAME.test(name) ? value : withoutRandom(value)}`);
  return `${url.origin}${path.replace(FILE_HASH, '').split('/').map(withoutRandomPart).join('/')}?${kept.join('&')}`;
}
