// A browser that has no network of its own: it asks `load` for all that a page wants.
import type { Reason } from '../reasons/reason.js';
import type { RawHeaders } from './fetcher.js';

/** The body has its content coding undone. `url` is where it was found, after redirects. */
export type Resource = Readonly<{ url: string; status: number; headers: RawHeaders; body: Buffer }>;

/** `isCode` is set for a script or a stylesheet. `headers` are the page's own, with its cookies. `body` makes a POST. */
export type Wish = Readonly<{ url: string; accept: string; isCode: boolean; headers?: RawHeaders; body?: Buffer }>;

/** Gives `undefined` for what may not or could not be had. */
export type Load = (wish: Wish) => Promise<Resource | undefined>;

/** What is done on a page before its DOM is taken. `maxScrolls` counts clicks too. */
export type Actions = Readonly<{ click: readonly string[]; waitFor?: string; maxScrolls: number }>;

/** `fields` are by name. `loggedIn` is a CSS selector. */
export type Form = Readonly<{ fields: Readonly<Record<string, string>>; loggedIn: string }>;

/** What a page asked for in order to show it. The browser does not load it. */
export type Embed = Readonly<{ url: string; kind: 'image' | 'font' | 'media' }>;

/** `wentTo` is where a script tried to send the tab. `notes` say why the DOM may lack something. `fault` is a sentence. */
export type Rendering = Readonly<
  { html: string; wentTo?: string; embeds?: readonly Embed[]; notes?: readonly Reason[] } | { fault: string }
>;

export interface Renderer {
  /** Rejects only where there is no browser to be had. */
  render(page: Resource, userAgent: string, load: Load, actions?: Actions): Promise<Rendering>;
  /** Fills in the page's form, submits it and follows where that leads, until `loggedIn` matches or the page is still. */
  submit(page: Resource, userAgent: string, load: Load, form: Form): Promise<Rendering>;
  close(): Promise<void>;
}
