export type LinkKind =
  // Documents that a reader can go to.
  | 'anchor' // a and area, in HTML or SVG
  | 'frame' // frame and iframe
  | 'canonical'
  | 'alternate' // hreflang and feeds
  | 'link' // any other link element that names a document, such as rel=next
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
