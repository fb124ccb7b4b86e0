// What the links of one file become: the relative path of another file, or else an absolute URL.
import { posix } from 'node:path';
import type { Relink } from '../../../src/content/css/rewrite.js';
import type { Address } from '../../../src/web/url/address.js';
import { LinkBase } from '../../../src/web/url/link-base.js';
import type { UrlReader } from '../../../src/web/url/reader.js';
import { mayHaveRoute, type RouteStyle, viewOf } from '../../../src/web/url/route.js';
import type { MirrorFile, Place, Places } from './places.js';

// Each of a page's links could repeat a very long `<base>`. Past this many characters of URLs, they stay as written.
const MAX_URL_CHARS = 64_000_000;

export class Linker {
  /** How many links to pictures lead to no file. */
  absentPictures = 0;

  constructor(
    private readonly urls: UrlReader,
    private readonly places: Places,
  ) {}

  /** `baseHref` is the page's `<base href>`, which its file will not have. */
  relinkFor({ path, page }: MirrorFile, baseHref?: string): Relink {
    const base = new LinkBase(page.url, baseHref, page.type === 'text/css' ? undefined : page.charset);
    let room = MAX_URL_CHARS;
    return (href, kind) => {
      const isOwn = /^[\0- ]*(?:#|$)/.test(href);
      const mayLeave = kind === 'anchor' && (baseHref !== undefined || (page.rendered && mayHaveRoute(href)));
      const url = room > 0 && (!isOwn || mayLeave) ? base.resolve(href) : undefined;
      const address = this.urls.addressOf(url);
      if (url === undefined || address === undefined) return href;
      room -= url.href.length;
      const place =
        kind === 'canonical'
          ? undefined
          : ((page.rendered && this.#routeOf(address, url.hash)) ?? this.places.find(address.key));
      if (place) return relative(path, place.path) + fragmentOf(url, place);
      if (kind === 'image') this.absentPictures++;
      return /^https?:\/\//i.test(href) ? href : url.href;
    };
  }

  /** A route has a file of its own. In docsify, `#/install?id=linux` is a heading in that of `#/install`. */
  #routeOf(shell: Address, hash: string): Place | undefined {
    if (!mayHaveRoute(hash)) return undefined;
    const find = (style: RouteStyle, heading: RegExp): Place | undefined => {
      const place = this.places.find(viewOf(shell, hash, style).key);
      return place && { path: place.path, fragment: heading.exec(hash)?.[1] ?? '' };
    };
    return find('plain', /.#(.*)/) ?? find('with-ids', /[?&]id=([^&]*)/);
  }
}

function relative(from: string, to: string): string {
  const folder = posix.relative(`/${posix.dirname(from)}`, `/${posix.dirname(to)}`);
  // A comma at its end would be cut from a URL in `srcset`.
  return encodeURI(posix.join(folder, posix.basename(to))).replace(/,$/, '%2C');
}

function fragmentOf({ hash, href }: URL, { fragment }: Place): string {
  if (fragment !== undefined) return new URL(`#${fragment}`, href).hash;
  return hash || (href.endsWith('#') ? '#' : '');
}
