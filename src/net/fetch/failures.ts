// The ways an exchange fails, and whether each may pass. tls-failures.ts has those of the handshake.
import { codeOf, messageOf } from '../../base/errors.js';
import type { Failure, FailureCode, Phase } from '../../ports/fetcher.js';
import { type Reason, worded } from '../../reasons/reason.js';

/** Carries a failure out of the steps that open a connection. */
export class FailureError extends Error {
  constructor(readonly failure: Failure) {
    super(worded(failure.reason));
  }
}

export const lasting = (code: FailureCode, reason: Reason): Failure => ({ code, reason, mayPass: false });
export const passing = (code: FailureCode, reason: Reason): Failure => ({ code, reason, mayPass: true });

/** An error in a word, if it has a code. */
export const briefly = (error: unknown): string => codeOf(error) ?? messageOf(error);

export const timedOut = (phase: Phase, ms: number) => passing('TIMEOUT', ['timeout', phase, ms]);
export const tooLarge = (maxBytes: number) => lasting('TOO_LARGE', ['max-size', maxBytes]);
export const privateAddress = (host: string, ip: string) => lasting('PRIVATE_ADDRESS', ['private-address', host, ip]);
export const noSuchHost = (host: string) => lasting('DNS_FAILED', ['no-such-host', host]);
export const dnsUnanswered = (host: string, error: string) => passing('DNS_FAILED', ['dns-unanswered', host, error]);
export const unsendable = (what: string) => lasting('CONNECT_FAILED', ['unsendable', what]);
export const closedEarly = (error: string) => passing('BAD_RESPONSE', ['closed-early', error]);
export const notHttp = (fault: string) => lasting('BAD_RESPONSE', ['not-http', fault]);
export const changedOnRepeat = () => passing('BAD_RESPONSE', ['changed-on-repeat']);
export const corruptCoding = (error: unknown) => lasting('BAD_RESPONSE', ['corrupt-coding', messageOf(error)]);
export const undecodable = (reason: Reason) => lasting('BAD_RESPONSE', reason);
export const sinkFailed = (error: unknown) => lasting('BAD_RESPONSE', ['read-failed', messageOf(error)]);

export function connectFailed(to: string, error: unknown): Failure {
  const code = briefly(error);
  return passing('CONNECT_FAILED', code === 'ECONNREFUSED' ? ['connection-refused', to] : ['connect-failed', to, code]);
}

/** Blames the proxy for a failure on the way to it. `source` is the flag or variable that named it. */
export const proxyUnreachable = (source: string, { reason }: Failure) =>
  passing('CONNECT_FAILED', ['proxy-unreachable', reason, source]);

export const proxyUnusable = (source: string) => lasting('CONNECT_FAILED', ['proxy-malformed', source]);

export function proxyRefused(source: string, status: number): Failure {
  if (status === 407) return lasting('CONNECT_FAILED', ['proxy-login', source]);
  return (status >= 500 || status === 429 ? passing : lasting)('CONNECT_FAILED', ['proxy-refused', source, status]);
}
