// Posts changes to the user's own endpoint. Invariant: no message shows more of its URL than the host.
import { unescape as decodePercent } from 'node:querystring';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf, ShoalError } from '../../../src/base/errors.js';
import type { Change } from './compare.js';

const TIMEOUT_MS = 30_000;
const RETRY_WAITS_MS = [500, 2000, 8000];
const MAX_RETRY_AFTER_MS = 60_000;
// Chat services show `text`, and refuse a long one.
const MAX_TEXT_LINES = 10;

type Failure = Readonly<{ why: string; mayPass: boolean; retryAfterMs?: number }>;

export class Webhook {
  readonly #url: URL;
  readonly #headers: Record<string, string> = { 'content-type': 'application/json', 'user-agent': 'shoal' };

  constructor(
    text: string,
    private readonly waitsMs: readonly number[] = RETRY_WAITS_MS,
  ) {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url?.protocol !== 'http:' && url?.protocol !== 'https:') {
      throw new ShoalError('BAD_URL', 'input', 'The webhook is not an http or https URL. Write it in full.');
    }
    if (url.username || url.password) {
      const credentials = decodePercent(`${url.username}:${url.password}`);
      this.#headers.authorization = `Basic ${Buffer.from(credentials).toString('base64')}`;
      url.username = '';
      url.password = '';
    }
    this.#url = url;
  }

  /** Resolves once the endpoint has answered 2xx. */
  async deliver(changes: readonly Change[], signal?: AbortSignal): Promise<void> {
    const body = JSON.stringify({ text: summaryOf(changes), changes });
    for (let attempt = 0; ; attempt++) {
      const failure = await this.#post(body, signal);
      if (!failure) return;
      const waitMs = this.waitsMs[attempt];
      if (!failure.mayPass || waitMs === undefined) {
        const message = `The webhook at ${this.#url.host} ${failure.why}. Check its URL and its server; the changes are kept, and the next run sends them.`;
        throw new ShoalError('WEBHOOK_FAILED', 'halted', message);
      }
      await sleep(Math.max(waitMs, failure.retryAfterMs ?? 0), undefined, { signal });
    }
  }

  async #post(body: string, signal: AbortSignal | undefined): Promise<Failure | undefined> {
    const { request } = await import('undici');
    const deadline = AbortSignal.timeout(TIMEOUT_MS);
    try {
      const response = await request(this.#url, {
        method: 'POST',
        headers: this.#headers,
        body,
        signal: signal ? AbortSignal.any([signal, deadline]) : deadline,
      });
      await response.body.dump();
      const status = response.statusCode;
      if (status >= 200 && status < 300) return undefined;
      const retryAfterMs = Math.min(Number(response.headers['retry-after']) * 1000 || 0, MAX_RETRY_AFTER_MS);
      return { why: `answered ${status}`, mayPass: status >= 500 || status === 408 || status === 429, retryAfterMs };
    } catch (error) {
      signal?.throwIfAborted();
      const why = deadline.aborted
        ? 'did not answer in time'
        : `could not be reached (${codeOf(error) ?? 'no answer'})`;
      return { why, mayPass: true };
    }
  }
}

function summaryOf(changes: readonly Change[]): string {
  const lines = changes
    .slice(0, MAX_TEXT_LINES)
    .map(({ change, url, to }) => `${change} ${url}${to ? ` to ${to}` : ''}`);
  if (changes.length > lines.length) lines.push(`and ${changes.length - lines.length} more`);
  return lines.join('\n');
}
