// The ways an exchange fails, each with its cause and its remedy. tls-failures.ts has those of the handshake.
import { codeOf, messageOf } from '../../base/errors.js';
import type { Failure, FailureCode, Phase } from '../../ports/fetcher.js';

/** Carries a failure out of the steps that open a connection. */
export class FailureError extends Error {
  constructor(readonly failure: Failure) {
    super(failure.reason);
  }
}

export const lasting = (code: FailureCode, reason: string): Failure => ({ code, reason, mayPass: false });
export const passing = (code: FailureCode, reason: string): Failure => ({ code, reason, mayPass: true });

/** An error in a word, if it has a code. */
export const briefly = (error: unknown): string => codeOf(error) ?? messageOf(error);

const DOING: Record<Phase, string> = {
  dns: 'looking up the host name',
  connect: 'connecting',
  tls: 'in the TLS handshake',
  wait: 'waiting for the response',
  receive: 'receiving the body',
};

export function timedOut(phase: Phase, timeoutMs: number): Failure {
  const limit = timeoutMs < 1000 ? `${Math.round(timeoutMs)}ms` : `${Number((timeoutMs / 1000).toFixed(1))}s`;
  return passing('TIMEOUT', `The request was still ${DOING[phase]} after ${limit}. Raise --timeout to wait longer.`);
}

export function tooLarge(maxBytes: number): Failure {
  return lasting('TOO_LARGE', `The body is larger than ${maxBytes} bytes. Raise --max-size to keep all of it.`);
}

export function privateAddress(host: string, address: string): Failure {
  const subject = host === address ? address : `${host} resolves to ${address}, which`;
  return lasting('PRIVATE_ADDRESS', `${subject} is not a public address. Pass --allow-net ${address} to reach it.`);
}

export function noSuchHost(host: string): Failure {
  return lasting('DNS_FAILED', `${host} has no address in DNS. Check its spelling, or ask another server with --dns.`);
}

const DNS_UNANSWERED = 'The DNS server gave no answer';

/** Such a failure says nothing of the host. */
export const isDnsUnanswered = (reason: string): boolean => reason.includes(DNS_UNANSWERED);

export function dnsUnanswered(host: string, cause: string): Failure {
  return passing(
    'DNS_FAILED',
    `${DNS_UNANSWERED} for ${host} (${cause}). Check the network, or ask another server with --dns.`,
  );
}

const CONNECT_CAUSES: Record<string, string> = {
  ECONNREFUSED: 'it refused the connection. Check that a server listens on that port',
  ETIMEDOUT: 'it did not answer. Check that it is up, and that no firewall is in the way',
  EHOSTUNREACH: 'there is no route to it. Check the network, or go through --proxy',
  ENETUNREACH: 'its network is unreachable. Check the network, or go through --proxy',
  EMFILE: 'this process has too many open files. Lower --concurrency, or raise ulimit -n',
  ENFILE: 'this machine has too many open files. Lower --concurrency',
};

export function connectFailed(authority: string, error: unknown): Failure {
  const cause = CONNECT_CAUSES[briefly(error)] ?? `${briefly(error)}. Check the network, and that the server is up`;
  return passing('CONNECT_FAILED', `Could not connect to ${authority}: ${cause}.`);
}

/** Blames the proxy for a failure on the way to it. `source` is the flag or variable that named it. */
export function proxyUnreachable(source: string, { reason }: Failure): Failure {
  return passing('CONNECT_FAILED', `The proxy given with ${source} cannot be reached. ${reason}`);
}

export function proxyUnusable(source: string): Failure {
  const form = 'http://[USER:PASSWORD@]HOST:PORT, with the login URL-encoded';
  return lasting('CONNECT_FAILED', `${source} must have the form ${form}. To use no proxy, give --proxy direct.`);
}

export function proxyRefused(source: string, status: number): Failure {
  if (status === 407) {
    return lasting('CONNECT_FAILED', `The proxy asks for credentials (407). Put the right ones in the ${source} URL.`);
  }
  const remedy = `Check that ${source} may reach this host, or name the host in NO_PROXY.`;
  const reason = `The proxy answered ${status} when asked for a tunnel. ${remedy}`;
  return { code: 'CONNECT_FAILED', reason, mayPass: status >= 500 || status === 429 };
}

export function unsendable(what: string): Failure {
  return lasting('CONNECT_FAILED', `The request was not sent, because HTTP does not allow ${what}. Correct it.`);
}

export function closedEarly(cause: string): Failure {
  return passing(
    'BAD_RESPONSE',
    `The server closed the connection before it had answered (${cause}). Try again later, or with a longer --delay.`,
  );
}

export function notHttp(fault: string): Failure {
  return lasting('BAD_RESPONSE', `The response is not valid HTTP: ${fault}. Check the URL's scheme and port.`);
}

export function changedOnRepeat(): Failure {
  return passing(
    'BAD_RESPONSE',
    'The body broke the rules of HTTP part of the way through, and differed when asked for again. Fetch it once more.',
  );
}

export function corruptCoding(error: unknown): Failure {
  return lasting(
    'BAD_RESPONSE',
    `The body does not match its Content-Encoding (${messageOf(error)}). Try --header "Accept-Encoding: identity".`,
  );
}

export const undecodable = (reason: string): Failure => lasting('BAD_RESPONSE', reason);

export function sinkFailed(error: unknown): Failure {
  return lasting('BAD_RESPONSE', `Reading the body failed (${messageOf(error)}). Report this as a bug in shoal.`);
}
