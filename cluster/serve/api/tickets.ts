// A browser sends no token when it saves a file. A ticket stands in for it: for one GET of one path, within a minute.
import { randomBytes } from 'node:crypto';
import QuickLRU from 'quick-lru';
import { refusal } from './problem.js';
import type { ApiRequest, Served } from './route.js';

const PREFIX = '/downloads/';
const MAX_PATH_CHARS = 8000;

export class Tickets {
  readonly #paths = new QuickLRU<string, string>({ maxSize: 100, maxAge: 60_000 });

  issue(path: string): string {
    const url = PREFIX + randomBytes(24).toString('base64url');
    this.#paths.set(url, path);
    return url;
  }

  /** The path that `url` stands for, if it is a ticket. */
  redeem(url: string): string | undefined {
    const path = this.#paths.get(url);
    this.#paths.delete(url);
    return path;
  }
}

export async function issueTicket({ tickets }: Served, { body: { path } }: ApiRequest) {
  if (typeof path === 'string' && path.startsWith('/') && path.length <= MAX_PATH_CHARS)
    return { url: tickets.issue(path) };
  throw refusal('BAD_PARAMETER', 'Give the path to download, as in {"path": "/pages?format=csv"}.');
}
