// One stored copy of a page, reduced to what is compared.
import { createHash } from 'node:crypto';
import { familyOf } from '../../../src/content/body/type-family.js';
import { hasText, titleOf } from '../../../src/content/dom/facts.js';
import { linkTargets } from '../../../src/content/dom/markdown.js';
import { baseOf, pageText } from '../../../src/content/dom/page-text.js';
import { type Choice, chosenContent } from '../../../src/content/dom/selector.js';
import { blockText, collapse } from '../../../src/content/dom/text.js';
import { isHtml, parsePage, type Source } from '../../../src/content/dom/tree.js';
import { readable } from '../../../src/content/read/readable.js';
import { jsonText, xmlText } from './data-text.js';
import { comparedTarget } from './link-noise.js';
import { withoutNoise } from './noise.js';

export type TextFilter = Choice & Readonly<{ ignoreText?: readonly RegExp[] }>;
export type Line = Readonly<{ shown: string; compared: string }>;
/** A body without text has no `lines`, and is compared by its bytes. */
export type Version = Readonly<{ fingerprint: string; lines?: readonly Line[] }>;

// Their names often hold a hash, so each release of a site would add some.
const ASSET_FAMILIES: readonly string[] = ['css', 'javascript', 'font', 'image', 'audio', 'video'];
const SITEMAP = /<(?:urlset|sitemapindex)[\s>]/;
const SITEMAP_START_BYTES = 1024;
// Soft hyphens, and spaces without width.
const UNSEEN = /[\u00ad\u200b\u2060\ufeff]/g;

/** False for an asset or a sitemap. */
export function hasVersions(stored: Buffer, { type }: Source): boolean {
  return !isAsset(type) && !SITEMAP.test(stored.toString('latin1', 0, SITEMAP_START_BYTES));
}

/** `undefined` where it has no versions. */
export async function versionOf(stored: Buffer, source: Source, filter: TextFilter): Promise<Version | undefined> {
  if (!hasVersions(stored, source)) return undefined;
  const { body, page, choice, fault } = await readable(stored, source, filter);
  if (fault || !hasText(page)) return { fingerprint: hashOf(filter.select ? '' : stored) };

  const { text, targets } = isHtml(page) ? htmlContent(body, page, choice) : plainContent(body, page, choice);
  const comparedOf = (line: string): string =>
    collapse(withoutNoise(collapse(line.normalize('NFC').replace(UNSEEN, '')), filter.ignoreText));
  const lines = [
    ...text.split(/\r\n?|\n/).map((shown) => ({ shown, compared: comparedOf(shown) })),
    ...targets.map((target) => linkLine(target, page, filter)),
  ].filter(({ compared }) => compared !== '');
  // Where a line ends is white space like any other.
  return { fingerprint: hashOf(lines.map(({ compared }) => compared).join(' ')), lines };
}

type Compared = Readonly<{ text: string; targets: readonly string[] }>;

/** The title, unless the user has chosen the elements, and then the content. */
function htmlContent(body: Buffer, page: Source, choice: Choice): Compared {
  const tree = parsePage(body, page);
  const title = choice.select ? '' : titleOf(tree, choice.remove);
  const content = chosenContent(tree, choice);
  const text = `${title && `Title: ${title}`}\n${blockText(content.roots, content.skip)}`;
  return { text, targets: linkTargets(content, baseOf(tree, page.url)) };
}

function plainContent(body: Buffer, page: Source, choice: Choice): Compared {
  const text = pageText(body, page, choice) ?? '';
  const family = familyOf(page.type ?? '');
  return { text: family === 'json' ? jsonText(text) : family === 'xml' ? xmlText(text) : text, targets: [] };
}

function linkLine(target: string, page: Source, { ignoreText = [] }: TextFilter): Line {
  const address = comparedTarget(target, page.url);
  const line = address === undefined ? '' : `Link: ${address}`;
  return { shown: `Link: ${target}`, compared: ignoreText.reduce((text, pattern) => text.replace(pattern, ''), line) };
}

export function isAsset(type: string | undefined): boolean {
  return type !== undefined && ASSET_FAMILIES.includes(familyOf(type));
}

function hashOf(content: string | Buffer): string {
  return createHash('sha256').update(content).digest('hex');
}
