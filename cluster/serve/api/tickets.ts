// A browser sends no token when it saves a file. A ticket stands in for it: for one GET of one path, within a minute.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import QuickLRU from 'quick-lru';
import { refusal } from './problem.js';
import { PROGRESS, type Progress } from './reply.js';
import type { ApiRequest, Served } from './route.js';

const PREFIX = '/downloads/';
const MAX_PATH_CHARS = 8000;

/** `dropped`: the caller left, or the server does not know the ticket. */
type Fate = Progress | Readonly<{ state: 'unused' | 'dropped' }>;

export class Tickets {
  readonly #fates = new QuickLRU<string, Fate>({ maxSize: 100 });
  readonly #paths = new QuickLRU<string, string>({ maxSize: 100, maxAge: 60_000 });

  issue(path: string): string {
    const url = PREFIX + randomBytes(24).toString('base64url');
    this.#paths.set(url, path);
    return url;
  }

  /** The path that `url` stands for, if it is a ticket. */
  redeem(url: string, response: ServerResponse): string | undefined {
    const path = this.#paths.get(url);
    this.#paths.delete(url);
    if (path !== undefined) this.#follow(url, response);
    return path;
  }

  /** A browser tells its page nothing of a download, so the page asks. */
  fateOf(url: string): Fate {
    return this.#fates.get(url) ?? { state: this.#paths.has(url) ? 'unused' : 'dropped' };
  }

  #follow(url: string, response: ServerResponse): void {
    this.#fates.set(url, { state: 'preparing' });
    response.on(PROGRESS, (progress: Progress) => this.#fates.set(url, progress));
    response.once('close', () => ['done', 'failed'].includes(this.fateOf(url).state) || this.#fates.delete(url));
  }
}

export async function issueTicket({ tickets }: Served, { body: { path } }: ApiRequest) {
  if (typeof path === 'string' && path.startsWith('/') && path.length <= MAX_PATH_CHARS)
    return { url: tickets.issue(path) };
  throw refusal('BAD_PARAMETER', 'Give the path to download, as in {"path": "/pages?format=csv"}.');
}
