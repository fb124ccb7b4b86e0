import { createHash, timingSafeEqual } from 'node:crypto';
import { ShoalError } from '../base/errors.js';

export const isToken = (text: string): boolean => /^[!-~]+$/.test(text);

/** The value of the `authorization` header. */
export function bearer(token: string): string {
  if (!isToken(token)) {
    const message = 'The token is empty, or has spaces or characters beyond ASCII. Correct SHOAL_TOKEN or DIR/token.';
    throw new ShoalError('BAD_TOKEN', 'input', message);
  }
  return `Bearer ${token}`;
}

/** Compares digests, so that the time taken tells nothing of the secret, not even its length. */
export function isSameSecret(given: string, expected: string): boolean {
  return timingSafeEqual(digestOf(given), digestOf(expected));
}

const digestOf = (text: string): Buffer => createHash('sha256').update(text).digest();
