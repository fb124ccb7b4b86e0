// A stored body as JSON, whatever its server called it.
import { orUndefined } from '../../base/errors.js';
import { decodeText } from '../../text/charset.js';
import { bomCharsetOf } from '../../text/declared-charset.js';

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

/** `undefined` where it is no object or array. JSON Lines give the array of their values. */
export function jsonIn(body: Buffer, charset = 'utf-8'): unknown {
  const text = decodeText(body, bomCharsetOf(body) ?? charset).trim();
  if (!/^[[{]/.test(text)) return undefined;
  const lines = (): string[] => text.split('\n').filter((line) => line.trim() !== '');
  return orUndefined(() => parseExactly(text)) ?? orUndefined(() => lines().map(parseExactly));
}

/** An integer that a double would round, such as a 64-bit id, becomes the text of its digits. */
export function parseExactly(text: string): unknown {
  // First as it is, since the pattern is linear only on valid JSON.
  const value: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return value;
  const isRounded = (token: string): boolean => /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
  return JSON.parse(text.replace(STRING_OR_NUMBER, (token) => (isRounded(token) ? `"${token}"` : token)));
}
