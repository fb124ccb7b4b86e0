// What the author of a plugin writes against. These types are public, so this file imports nothing.

/** A page, or a part of one. Nothing matches in a page that is not HTML. */
export interface Selectable {
  /** The text of the first match of a CSS selector, or its attribute with `a.next@href`. */
  select(selector: string): string | undefined;
  /** The same of every match, in document order. */
  selectAll(selector: string): string[];
  /** Every match, to select within. */
  each(selector: string): Match[];
}

/** An element. `select('@href')` gives an attribute of its own. */
export interface Match extends Selectable {
  readonly text: string;
}

/** A fetched page, as `extract` sees it. */
export interface PluginPage extends Selectable {
  readonly url: string;
  /** The media type, such as `text/html`. */
  readonly type: string;
  /** Content coding undone. */
  readonly body: Uint8Array;
  /** The body decoded by its charset, markup and all. */
  readonly source: string;
  /** Adds links to the page, which the crawl judges like its own. `undefined` and `null` add none. */
  follow(urls: string | URL | readonly (string | URL | null | undefined)[] | null | undefined): void;
}

/** Hooks may be async. `admit` and `priority` may be asked about one URL many times, and must answer the same. */
export interface Plugin {
  /** Whether to fetch a linked page that the settings allow. */
  admit?(url: URL): boolean | Promise<boolean>;
  /** Of a host's waiting pages, the highest goes first. The default is 0. */
  priority?(url: URL): number | undefined | Promise<number | undefined>;
  /** Any JSON value, which is stored as the page's `data`. An array is a list of items. */
  extract?(page: PluginPage): unknown;
}
