import type { Refresh } from '../../web/http/refresh.js';
import type { MetaRobots } from '../../web/robots/directives.js';
import type { Link, LinkRun } from './link.js';

// A page of links alone could fill the frontier. The largest honest index pages have about 20,000.
export const MAX_LINKS_PER_PAGE = 50_000;

/** What a scanner finds in a page or a stylesheet. */
export type Scanned = Readonly<{
  /** In document order, repeats included, at most `MAX_LINKS_PER_PAGE`. */
  links: readonly (Link | LinkRun)[];
  linksDropped: number;
  /** The first `<base href>`, not yet resolved. */
  base?: string;
  title?: string;
  metaRobots: readonly MetaRobots[];
  /** The first meta refresh that a browser would act on. Without `href` the page reloads itself. */
  refresh?: Refresh;
}>;

/** Takes a document in an ASCII-compatible charset, split anywhere. */
export interface Scanner {
  write(chunk: Buffer): void;
  end(): Scanned;
}
