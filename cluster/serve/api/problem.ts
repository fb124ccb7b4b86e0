// Errors as RFC 9457 problem documents. Callers branch on `code`; `detail` names the cause and the remedy.
import { STATUS_CODES } from 'node:http';
import { ShoalError } from '../../../src/base/errors.js';

export type Problem = Readonly<{ type: string; title: string; status: number; code: string; detail: string }>;

const STATUSES: Readonly<Record<string, number>> = {
  UNAUTHORIZED: 401,
  FORBIDDEN_HOST: 403,
  FORBIDDEN_ORIGIN: 403,
  FORBIDDEN_SETTING: 403,
  NO_ROUTE: 404,
  UNKNOWN_URL: 404,
  NO_BODY: 404,
  NO_SUCH_CRAWL: 404,
  BAD_METHOD: 405,
  CRAWL_BUSY: 409,
  ONE_CRAWL_ONLY: 409,
  TOO_MANY_CRAWLS: 409,
  BODY_TOO_LARGE: 413,
};

export const refusal = (code: string, message: string): ShoalError => new ShoalError(code, 'input', message);

export const noSuchCrawl = (): ShoalError =>
  refusal('NO_SUCH_CRAWL', 'There is no such crawl. It may have been deleted. Pick one from the list of crawls.');

/** A file that lacked a shard's part would pass for the whole. */
export function lacking(shardIds: Iterable<string>): ShoalError {
  const message = `No answer came from ${[...shardIds].join(', ')}, so the file would lack pages. Try again once it is back.`;
  return new ShoalError('UNREACHABLE', 'halted', message);
}

/** A bug's own message may hold paths, so it goes to the log alone. */
export function problemOf(error: unknown): Problem {
  const known = error instanceof ShoalError ? error : undefined;
  const status = known ? (STATUSES[known.code] ?? (known.blame === 'input' ? 400 : 503)) : 500;
  return {
    type: 'about:blank',
    title: STATUS_CODES[status] ?? 'Error',
    status,
    code: known?.code ?? 'INTERNAL',
    detail: known?.message ?? 'The server met a fault. Its log has the details.',
  };
}
