import type { ExecutionContext } from 'ava';
import { DEFAULT_LIMITS, type FetcherLimits, HttpFetcher } from '../../../../src/net/fetch/http-fetcher.js';
import type { BodySink, FetchRequest, NetworkSettings, ResponseHead } from '../../../../src/ports/fetcher.js';
import { type DnsAnswer, startDnsServer } from '../../../support/dns-server.js';

type Options = Partial<NetworkSettings> & {
  answer?: DnsAnswer;
  limits?: Partial<FetcherLimits>;
  env?: NodeJS.ProcessEnv;
};
type RequestOptions = Partial<FetchRequest> & Partial<BodySink>;

/** A fetcher with a DNS server of its own, which by default gives every name the address 127.0.0.1. */
export async function startFetcher(t: ExecutionContext, options: Options = {}) {
  const { answer = () => ['127.0.0.1'], limits, env, ...settings } = options;
  const dns = await startDnsServer(t, answer);
  const fetcher = new HttpFetcher(
    { allowNet: [], dns: dns.address, ...settings },
    { ...DEFAULT_LIMITS, ...limits },
    env,
  );
  t.teardown(() => fetcher.close());

  function start(url: string, { head, write, ...request }: RequestOptions = {}) {
    const heads: ResponseHead[] = [];
    const chunks: Buffer[] = [];
    const defaults = { headers: [], secretHeaders: [], timeoutMs: 120_000, maxBytes: 10_000_000, allowPrivate: true };
    const sink: BodySink = {
      head(seen) {
        heads.push(seen);
        head?.(seen);
      },
      write(chunk) {
        chunks.push(chunk);
        return write?.(chunk) ?? true;
      },
    };
    const open = fetcher.start({ url, ...defaults, ...request }, sink);
    const result = open.done.then((exchange) => ({
      ...exchange!,
      heads,
      chunks,
      text: Buffer.concat(chunks).toString('latin1'),
      wire: Buffer.concat(exchange?.response?.body ?? []),
    }));
    return { open, chunks, result };
  }

  const get = (url: string, request?: RequestOptions) => start(url, request).result;
  return { fetcher, dns, start, get };
}

/** Waits for a state, however long the machine takes to reach it. */
export async function until(condition: () => boolean): Promise<void> {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 2));
}
