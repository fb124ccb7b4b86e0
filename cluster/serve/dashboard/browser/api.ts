// Requests to the HTTP API, and the token that they carry.
import { here, prefixOf, type Query, withQuery } from './place.js';

const TOKEN_KEY = 'shoal-token';

export class ApiError extends Error {
  /** `status` is 0 where no answer came. */
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export const token = {
  get: (): string | null => localStorage.getItem(TOKEN_KEY),
  set: (value: string): void => localStorage.setItem(TOKEN_KEY, value),
  forget: (): void => localStorage.removeItem(TOKEN_KEY),
};

/** A path is of the crawl that the user is in, unless it begins with `/crawls`. */
const inCrawl = (path: string): string => (path.startsWith('/crawls') ? path : prefixOf(here().crawl) + path);

export const get = <T>(path: string, query?: Query, signal?: AbortSignal): Promise<T> =>
  request(withQuery(path, query), { signal });

export const send = <T>(method: 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, body: object = {}): Promise<T> =>
  request(path, { method, body: JSON.stringify(body) });

async function request<T>(path: string, init: RequestInit): Promise<T> {
  const headers = { authorization: `Bearer ${token.get()}`, ...(init.body && { 'content-type': 'application/json' }) };
  const response = await fetch(inCrawl(path), { ...init, headers }).catch(() => {
    throw new ApiError(0, 'shoal does not answer. Is "shoal serve" or the cluster still running?');
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok) return body;
  throw new ApiError(response.status, body?.detail ?? body?.title ?? `shoal answered with status ${response.status}.`);
}
