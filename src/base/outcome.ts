// What can become of a URL. The codes are public: none is ever renamed or reused.
export const ANSWERED = ['FETCHED', 'REDIRECTED', 'HTTP_ERROR'] as const;
export const FAILED = [
  'TOO_MANY_REDIRECTS',
  'TOO_LARGE',
  'TIMEOUT',
  'DNS_FAILED',
  'CONNECT_FAILED',
  'TLS_FAILED',
  'BAD_RESPONSE',
  'CRASHED',
] as const;
export const NOT_ASKED = [
  'QUEUED',
  'ROBOTS_DISALLOWED',
  'ROBOTS_UNREACHABLE',
  'OUT_OF_SCOPE',
  'BLOCKED',
  'PRIVATE_ADDRESS',
  'TRAP',
  'OVER_LIMIT',
  'NOFOLLOW',
] as const;
const NOT_KEPT = ['UNWANTED_TYPE', 'FILTERED'] as const;

export const OUTCOMES = [...ANSWERED, ...FAILED, ...NOT_ASKED, ...NOT_KEPT] as const;
export type Outcome = (typeof OUTCOMES)[number];

/** The server answered with an error, or could not be got to answer. */
export const isFailure = (outcome: string): boolean =>
  outcome === 'HTTP_ERROR' || FAILED.some((failed) => failed === outcome);
