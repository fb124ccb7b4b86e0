import { hash } from 'node:crypto';

const BASE32 = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ234567';
const ALGORITHMS = new Set(['md5', 'sha1', 'sha224', 'sha256', 'sha384', 'sha512']);

/** SHA-1 in base 32, the form that replay tools and CDX indexes compare. */
export function digestOf(bytes: Buffer): string {
  // A string result spares the allocation of a Buffer, which costs more than hashing a small record.
  return `sha1:${base32(hash('sha1', bytes, 'binary'))}`;
}

/** True if `bytes` do not have the digest `algorithm:value`. An unknown algorithm contradicts nothing. */
export function contradicts(labelled: string, bytes: Buffer): boolean {
  const colon = labelled.indexOf(':');
  const algorithm = labelled.slice(0, Math.max(colon, 0)).toLowerCase().replace('-', '');
  if (!ALGORITHMS.has(algorithm)) return false;
  const actual = hash(algorithm, bytes, 'buffer');
  // The standard leaves the encoding open, and tools differ.
  const stated = labelled.slice(colon + 1).replace(/={1,6}$/, '');
  return (
    stated.toUpperCase() !== base32(actual.toString('latin1')) &&
    stated.toLowerCase() !== actual.toString('hex') &&
    stated.replaceAll('+', '-').replaceAll('/', '_') !== actual.toString('base64url')
  );
}

/** RFC 4648 §6, without padding. Each character of `bytes` stands for one byte. */
function base32(bytes: string): string {
  const codes: number[] = [];
  let bits = 0;
  let bitCount = 0;
  for (let i = 0; i < bytes.length; i++) {
    bits = (bits << 8) | bytes.charCodeAt(i);
    for (bitCount += 8; bitCount >= 5; bitCount -= 5) codes.push(BASE32.charCodeAt((bits >>> (bitCount - 5)) & 31));
  }
  if (bitCount > 0) codes.push(BASE32.charCodeAt((bits << (5 - bitCount)) & 31));
  return String.fromCharCode(...codes);
}
