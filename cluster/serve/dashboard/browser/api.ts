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

export const NO_ANSWER = 'The server does not answer. It may have been stopped, or be frozen or out of reach.';

const signOuts = new EventTarget();

/** All tabs share it. */
export const token = {
  /** The server, and not the user, has ended the sign-in. */
  wasRefused: false,
  get: (): string | null => localStorage.getItem(TOKEN_KEY),
  set: (value: string): void => localStorage.setItem(TOKEN_KEY, value),
  forget(wasRefused = false): void {
    token.wasRefused = wasRefused;
    localStorage.removeItem(TOKEN_KEY);
    signOuts.dispatchEvent(new Event('change'));
  },
  /** Hears of a sign-out in this tab, and of any change in another. */
  onChange(listener: () => void): void {
    signOuts.addEventListener('change', listener);
    addEventListener('storage', ({ key }) => (key === TOKEN_KEY || key === null) && listener());
  },
};

export async function isAccepted(candidate: string): Promise<boolean> {
  try {
    await requestAs(candidate, '/crawls', { signal: AbortSignal.timeout(30_000) });
    return true;
  } catch (error) {
    if (isRefusal(error)) return false;
    throw error;
  }
}

const isRefusal = (error: unknown): boolean => error instanceof ApiError && error.status === 401;

/** A path is of the crawl that the user is in, unless it begins with `/crawls`. */
const inCrawl = (path: string): string => (path.startsWith('/crawls') ? path : prefixOf(here().crawl) + path);

export const get = <T>(path: string, query?: Query, signal?: AbortSignal): Promise<T> =>
  request(withQuery(path, query), { signal });

export const send = <T>(method: 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, body: object = {}): Promise<T> =>
  request(path, { method, body: JSON.stringify(body) });

async function request<T>(path: string, init: RequestInit): Promise<T> {
  const used = token.get();
  return requestAs<T>(used ?? '', inCrawl(path), init).catch((error: unknown) => {
    if (isRefusal(error) && used !== null && used === token.get()) token.forget(true);
    throw error;
  });
}

async function requestAs<T>(bearer: string, path: string, init: RequestInit): Promise<T> {
  // No header can carry it, and `fetch` would fail as if the server were down.
  if (!/^[!-~]+$/.test(bearer)) throw new ApiError(401, 'Sign in first.');
  const headers = { authorization: `Bearer ${bearer}`, ...(init.body && { 'content-type': 'application/json' }) };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new ApiError(0, NO_ANSWER);
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok && body === undefined) throw new ApiError(0, NO_ANSWER);
  if (response.ok) return body;
  throw new ApiError(response.status, body?.detail ?? body?.title ?? `shoal answered with status ${response.status}.`);
}
