// What a page's links are resolved against, and how much of that each of them depends on. Most links of a page were on
// the previous page too, and where that part is the same, they lead to the same place.
import { hasLegacyQueries } from './legacy-query.js';
import { baseUrlOf, resolve } from './resolve.js';

const [NOTHING, ORIGIN, FOLDER] = [0, 1, 2];
const SLASH = 0x2f;
const SPACE = 0x20;
const NON_ASCII = /[\u0080-\uffff]/;
// These take the page's own file name: ``, `?q`, and the same after `http:`. The parser skips white space, so an href
// with any is not trusted either.
const MAY_DEPEND_ON_PAGE = /^(?:https?:)?(?:[?#\0- ]|$)|[\t\n\r]/i;

export class LinkBase {
  /** By `contextOf`: nothing, the origin and the folder. Empty where the base is no web address. */
  readonly contexts: readonly string[];
  /** Absent where the base is no web address. */
  readonly origin: string | undefined;
  readonly #folder: string = '';
  readonly #href: string | undefined;
  readonly #hasLegacyQueries: boolean;

  /** `base` is the page's `<base href>`, as written. */
  constructor(
    pageUrl: string,
    base: string | undefined,
    private readonly charset: string | undefined,
  ) {
    const url = baseUrlOf(pageUrl, base, charset);
    this.#href = url?.href;
    this.#hasLegacyQueries = hasLegacyQueries(charset);
    if (url && isWeb(url)) {
      const { origin, pathname } = url;
      this.origin = origin;
      this.#folder = pathname.slice(0, pathname.lastIndexOf('/') + 1);
      this.contexts = ['', origin, origin + this.#folder];
    } else this.contexts = [];
  }

  resolve(href: string): URL | undefined {
    return resolve(href, this.#href, this.charset);
  }

  /** The path on the base's origin that the href spells out, with nothing normalised. */
  pathOf(href: string): string | undefined {
    if (this.origin === undefined || href === '') return undefined;
    if (href.charCodeAt(0) === SLASH) return href.startsWith('//') ? undefined : href;
    return href.includes(':') ? undefined : this.#folder + href;
  }

  /** Which of the `contexts` to remember this href under, or `undefined` for none. See also `mayRemember`. */
  contextOf(href: string): number | undefined {
    if (this.contexts.length === 0) return undefined;
    if (this.#hasLegacyQueries && href.includes('?') && NON_ASCII.test(href)) return undefined;
    if (href.charCodeAt(0) === SLASH) return ORIGIN;
    return href.startsWith('https://') || href.startsWith('http://') ? NOTHING : FOLDER;
  }
}

/** False for an href that may depend on more than its context. It costs more, so it is asked only after a miss. */
export const mayRemember = (href: string): boolean => !MAY_DEPEND_ON_PAGE.test(href);

export const isWeb = ({ protocol }: URL): boolean => protocol === 'https:' || protocol === 'http:';

export function withoutFragment(href: string): string {
  const hash = href.indexOf('#');
  if (hash < 0) return href;
  // After white space the `#` stays: `a #b` is `a%20`, but the parser would trim `a ` to `a`.
  return href.slice(0, hash > 0 && href.charCodeAt(hash - 1) <= SPACE ? hash + 1 : hash);
}
