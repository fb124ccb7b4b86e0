import type { Embed } from '../../ports/renderer.js';
import { LinkBase, withoutFragment } from '../../web/url/link-base.js';
import type { LinkRow } from './link.js';

type Links = Readonly<{ base?: string; links: readonly LinkRow[] }>;

/** A rendered page's links, and then what the browser asked for that none of them names. */
export function withEmbeds({ base, links }: Links, pageUrl: string, embeds: readonly Embed[] = []): Links {
  if (embeds.length === 0) return { base, links };
  const from = new LinkBase(pageUrl, base, undefined);
  const named = new Set(
    links
      .filter(([, kind]) => kind === 'image' || kind === 'font' || kind === 'media')
      .map(([href]) => from.resolve(withoutFragment(href))?.href),
  );
  const unnamed = embeds.filter(({ url }) => !named.has(withoutFragment(url)));
  return { base, links: [...links, ...unnamed.map(({ url, kind }): LinkRow => [url, kind, '', ''])] };
}
