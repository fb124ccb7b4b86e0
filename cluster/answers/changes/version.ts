// One stored copy of a page, reduced to what is compared.
import { createHash } from 'node:crypto';
import { familyOf } from '../../../src/content/body/type-family.js';
import { hasText, titleOf } from '../../../src/content/dom/facts.js';
import { pageText } from '../../../src/content/dom/page-text.js';
import { type Choice, chosenContent } from '../../../src/content/dom/selector.js';
import { blockText } from '../../../src/content/dom/text.js';
import { isHtml, parsePage, type Source } from '../../../src/content/dom/tree.js';
import { charsetOf } from '../../../src/text/charset.js';
import { bomCharsetOf, charsetFromWithin } from '../../../src/text/declared-charset.js';
import { metaCharsetOf, PRESCAN_BYTES } from '../../../src/text/meta-prescan.js';
import { contentTypeOf } from '../../../src/web/http/content-type.js';
import { withoutNoise } from './noise.js';

export type TextFilter = Choice & Readonly<{ ignoreText?: readonly RegExp[] }>;
export type Line = Readonly<{ shown: string; compared: string }>;
/** A body without text has no `lines`, and is compared by its bytes. */
export type Version = Readonly<{ fingerprint: string; lines?: readonly Line[] }>;

// Their names often hold a hash, so each release of a site would add some.
const ASSET_FAMILIES: readonly string[] = ['css', 'javascript', 'font', 'image', 'audio', 'video'];
const SITEMAP = /<(?:urlset|sitemapindex)[\s>]/;

/** `undefined` for an asset or a sitemap. `page` gives the type and charset where the copy does not state them. */
export function versionOf(
  body: Buffer,
  contentType: string | undefined,
  page: Source,
  filter: TextFilter,
): Version | undefined {
  const declared = contentTypeOf(contentType === undefined ? [] : [contentType]);
  const type = declared?.essence ?? page.type;
  const start = body.toString('latin1', 0, PRESCAN_BYTES);
  if (isAsset(type) || SITEMAP.test(start)) return undefined;
  if (!hasText({ type })) return { fingerprint: hashOf(filter.select ? '' : body) };

  const stated = bomCharsetOf(body) ?? charsetOf(declared?.label ?? '') ?? charsetFromWithin(metaCharsetOf(start));
  const lines = comparedText(body, { url: page.url, type, charset: stated ?? page.charset }, filter)
    .split(/\r?\n/)
    .map((shown) => ({ shown, compared: withoutNoise(shown, filter.ignoreText) }))
    .filter(({ compared }) => compared !== '');
  return { fingerprint: hashOf(lines.map(({ compared }) => compared).join('\n')), lines };
}

/** The title, unless the user has chosen the elements, and then the content. */
function comparedText(body: Buffer, page: Source, choice: Choice): string {
  if (!isHtml(page)) return pageText(body, page, choice) ?? '';
  const tree = parsePage(body, page);
  const title = choice.select ? '' : titleOf(tree, choice.remove);
  const { roots, skip } = chosenContent(tree, choice);
  return `${title && `Title: ${title}`}\n${blockText(roots, skip)}`;
}

export function isAsset(type: string | undefined): boolean {
  return type !== undefined && ASSET_FAMILIES.includes(familyOf(type));
}

function hashOf(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
