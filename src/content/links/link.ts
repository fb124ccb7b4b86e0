export type LinkKind =
  // Documents that a reader can go to.
  | 'anchor' // a and area, in HTML or SVG
  | 'frame' // frame and iframe
  | 'canonical'
  | 'alternate' // hreflang and feeds
  | 'link' // any other link element that names a document, such as rel=next; also what `namedLink` makes
  | 'refresh' // a meta refresh that is not the page's redirect, as inside noscript
  // What a sitemap index, a sitemap and a feed name.
  | 'sitemap'
  | 'listed'
  | 'entry'
  // What a page embeds.
  | 'stylesheet' // also @import
  | 'script'
  | 'image' // also icons, posters and url() in CSS
  | 'font'
  | 'media'; // audio, video, tracks, objects and manifests

/** A link as written. No string in it is a slice of the page, which would keep the whole page in memory. */
export type Link = Readonly<{
  /** Character references undone, and not yet resolved. */
  href: string;
  kind: LinkKind;
  /** Anchor text or `alt`, white space collapsed; empty where there is none. */
  text: string;
  /** Lower-case words with one space between; empty where there is none. */
  rel: string;
  hreflang?: string;
  /** When the target last changed, as a sitemap or a feed says. */
  lastmodMs?: number;
}>;

/** A link as it is stored. */
export type LinkRow = readonly [
  href: string,
  kind: LinkKind,
  text: string,
  rel: string,
  hreflang?: string | null,
  lastmodMs?: number,
];

/** Links that follow each other. Most links are found and stored so, with no object for each. None is canonical. */
export type LinkRun = Readonly<{
  count: number;
  /** Their rows as JSON, with commas between. */
  rows: Buffer;
  /** Where they lead, in groups of lines: a tab and a kind, then a rel, then hrefs without fragments. */
  targets: string;
}>;

type Visit = (href: string, kind: LinkKind, rel: string) => void;

/** Fragments and repeats may be left out. */
export function visitTargets(found: readonly (Link | LinkRun)[], visit: Visit): void {
  for (const item of found) {
    if (isRun(item)) visitLines(item.targets.split('\n'), visit);
    else visit(item.href, item.kind, item.rel);
  }
}

function visitLines(lines: readonly string[], visit: Visit): void {
  let kind: LinkKind = 'anchor';
  let rel = '';
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] as string;
    if (line.startsWith('\t')) {
      kind = line.slice(1) as LinkKind;
      rel = lines[++at] as string;
    } else visit(line, kind, rel);
  }
}

export const isRun = (found: Link | LinkRun): found is LinkRun => 'rows' in found;

export const countOf = (found: readonly (Link | LinkRun)[]): number =>
  found.reduce((sum, item) => sum + (isRun(item) ? item.count : 1), 0);

export function rowOf({ href, kind, text, rel, hreflang, lastmodMs }: Link): LinkRow {
  if (lastmodMs !== undefined) return [href, kind, text, rel, null, lastmodMs];
  return hreflang === undefined ? [href, kind, text, rel] : [href, kind, text, rel, hreflang];
}

export function unpack(found: readonly (Link | LinkRun)[]): Link[] {
  return found.flatMap((item) => {
    if (!isRun(item)) return item;
    return (JSON.parse(`[${item.rows}]`) as LinkRow[]).map(([href, kind, text, rel]) => ({ href, kind, text, rel }));
  });
}

const NOFOLLOW = /(?:^|[ ,])nofollow(?:$|[ ,])/;

export const saysNofollow = (rel: string): boolean => rel !== '' && NOFOLLOW.test(rel);

// No server takes a longer URL. Such a value is a text or a file that a path has matched by mistake.
const MAX_NAMED_LENGTH = 16_384;

const NAMERS = ['json', 'plugin'] as const;

export const isNamed = (kind: LinkKind, rel: string): boolean => kind === 'link' && NAMERS.some((by) => by === rel);

/** A link that is in no markup: --follow-json or a plugin has named it. `undefined` where it is too long. */
export function namedLink(href: string, by: (typeof NAMERS)[number]): Link | undefined {
  if (href.length > MAX_NAMED_LENGTH) return undefined;
  // By way of UTF-8, which replaces half of a surrogate pair.
  return { href: Buffer.from(href.trim()).toString(), kind: 'link', text: '', rel: by };
}
