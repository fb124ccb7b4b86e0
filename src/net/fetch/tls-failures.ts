// OpenSSL's errors, sorted by what the user can do about them.
import type { Failure } from '../../ports/fetcher.js';
import { briefly } from './failures.js';

const CAUSES = [
  ['tls-incomplete-chain', /UNABLE_TO_VERIFY_LEAF_SIGNATURE/],
  ['tls-untrusted', /SELF_SIGNED|UNABLE_TO_GET_ISSUER|CERT_UNTRUSTED/],
  ['tls-expired', /CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/],
  ['tls-wrong-name', /ALTNAME/],
  ['tls-renegotiation', /LEGACY_RENEGOTIATION/],
  [
    'tls-too-old',
    /UNSUPPORTED_PROTOCOL|PROTOCOL_VERSION|HANDSHAKE_FAILURE|INSUFFICIENT_SECURITY|TOO_SMALL|TOO_WEAK|SIGNATURE_TYPE/,
  ],
  ['tls-absent', /WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/],
] as const;

export function tlsFailed(host: string, error: unknown): Failure {
  const code = briefly(error);
  const known = CAUSES.find(([, pattern]) => pattern.test(code))?.[0];
  const mayPass = !known && /^(ECONN|EPIPE|ETIMEDOUT)|INTERNAL_ERROR/.test(code);
  return { code: 'TLS_FAILED', reason: [known ?? 'tls-failed', host, code], mayPass };
}
