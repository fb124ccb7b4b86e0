// A route has no response of its own. It takes that of its shell, which is thus fetched once for all its routes.
import type { Address } from '../../src/web/url/address.js';
import type { Conclusion } from '../model/conclusion.js';
import { isAskedAgain, type UrlRecord } from '../model/record.js';
import type { Copy } from './copies.js';

export type Borrowed = Readonly<{ startedAtMs: number; conclusion: Conclusion; borrowed: Copy }>;

/** `undefined` where the shell has no copy, or in a recrawl none newer than the route's. Then the route asks by itself. */
export function borrow(route: UrlRecord, shell: UrlRecord | undefined): Borrowed | undefined {
  const capture = shell?.captures?.at(-1);
  if (!shell || !capture || shell.result?.outcome !== 'FETCHED' || shell.result.family !== 'html') return undefined;
  if (isAskedAgain(route) && capture.atMs <= (route.captures?.at(-1)?.atMs ?? 0)) return undefined;
  const { outcome, status, type, family, charset, bytes, cache, mayBeShell, warc } = shell.result;
  if (warc === undefined) return undefined;
  return {
    startedAtMs: capture.atMs,
    conclusion: { observation: { outcome, status, type, family, charset, bytes, cache, mayBeShell }, mayPass: false },
    borrowed: { capture, body: warc },
  };
}

/** A route's capture names the URL that was asked for, which has no fragment. */
export function ofShell(copy: Copy | undefined, { shell }: Address): Copy | undefined {
  return copy && shell ? { ...copy, capture: { url: shell.url, ...copy.capture } } : copy;
}
