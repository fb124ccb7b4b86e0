// A browser sends no token when it saves a file. A ticket stands in for it: for one GET of one path, within a minute.
import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import QuickLRU from 'quick-lru';
import { type Problem, refusal } from './problem.js';
import { BEGUN } from './reply.js';
import type { ApiRequest, Served } from './route.js';

const PREFIX = '/downloads/';
const MAX_PATH_CHARS = 8000;

/** A browser tells its page nothing of a download, so the page asks. */
type Progress = Readonly<{ state: 'unused' | 'preparing' | 'begun' | 'dropped' | 'failed'; detail?: string }>;

export class Tickets {
  readonly #progress = new QuickLRU<string, Progress>({ maxSize: 100 });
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

  progressOf(url: string): Progress {
    return this.#progress.get(url) ?? { state: this.#paths.has(url) ? 'unused' : 'dropped' };
  }

  #follow(url: string, response: ServerResponse): void {
    this.#progress.set(url, { state: 'preparing' });
    response.once(BEGUN, (problem?: Problem) => {
      this.#progress.set(url, problem ? { state: 'failed', detail: problem.detail } : { state: 'begun' });
    });
    response.once('close', () => this.progressOf(url).state === 'preparing' && this.#progress.delete(url));
  }
}

export async function issueTicket({ tickets }: Served, { body: { path } }: ApiRequest) {
  if (typeof path === 'string' && path.startsWith('/') && path.length <= MAX_PATH_CHARS)
    return { url: tickets.issue(path) };
  throw refusal('BAD_PARAMETER', 'Give the path to download, as in {"path": "/pages?format=csv"}.');
}
