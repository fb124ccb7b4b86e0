// What the author of a plugin writes against. These types are public, so this file imports nothing.

/** A fetched page, as `extract` sees it. */
export interface PluginPage {
  readonly url: string;
  /** The media type, such as `text/html`. */
  readonly type: string;
  /** Content coding undone. */
  readonly body: Uint8Array;
  /** The body decoded by its charset, markup and all. */
  readonly source: string;
  /** The text of the first match of a CSS selector, or its attribute with `a.next@href`. */
  select(selector: string): string | undefined;
}

/** Hooks are synchronous. `admit` and `priority` may be asked about one URL many times, and must answer the same. */
export interface Plugin {
  /** Whether to fetch a linked page that the settings allow. */
  admit?(url: URL): boolean;
  /** Of a host's waiting pages, the highest goes first. The default is 0. */
  priority?(url: URL): number | undefined;
  /** Any JSON value, which is stored as the page's `data`. */
  extract?(page: PluginPage): unknown;
}
