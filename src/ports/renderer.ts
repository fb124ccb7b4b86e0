// A browser that has no network of its own: it asks `load` for all that a page wants.
import type { RawHeaders } from './fetcher.js';

/** The body has its content coding undone. `url` is where it was found, after redirects. */
export type Resource = Readonly<{ url: string; status: number; headers: RawHeaders; body: Buffer }>;

/** `isCode` is set for a script or a stylesheet. */
export type Wish = Readonly<{ url: string; accept: string; isCode: boolean }>;

/** Gives `undefined` for what may not or could not be had. */
export type Load = (wish: Wish) => Promise<Resource | undefined>;

/** `wentTo` is where a script tried to send the tab. `fault` is a sentence. */
export type Rendering = Readonly<{ html: string; wentTo?: string } | { fault: string }>;

export interface Renderer {
  /** Rejects only where there is no browser to be had. */
  render(page: Resource, userAgent: string, load: Load): Promise<Rendering>;
  close(): Promise<void>;
}
