// Requests to the HTTP API, and the token that they carry.
export type Query = Readonly<Record<string, string | number | boolean | undefined>>;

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

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text === '' ? path : `${path}?${text}`;
}

export const get = <T>(path: string, query?: Query, signal?: AbortSignal): Promise<T> =>
  request(withQuery(path, query), { signal });

export const send = (method: 'POST' | 'PUT', path: string, body: object = {}): Promise<unknown> =>
  request(path, { method, body: JSON.stringify(body) });

async function request<T>(path: string, init: RequestInit): Promise<T> {
  const headers = { authorization: `Bearer ${token.get()}`, ...(init.body && { 'content-type': 'application/json' }) };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new ApiError(0, 'shoal does not answer. Is "shoal serve" or the cluster still running?');
  });
  const body = await response.json().catch(() => undefined);
  if (response.ok) return body;
  throw new ApiError(response.status, body?.detail ?? body?.title ?? `shoal answered with status ${response.status}.`);
}
