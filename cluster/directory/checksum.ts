// A JSON object whose last field is the checksum of all before it, so that a changed digit shows.
// A file that does not end with one is taken as it is: an earlier shoal wrote it.
import { crc32 } from 'node:zlib';
import { parseObject } from './safe-files.js';

const ENDING = /,"crc32":"(\w*)"\}\n$/;

export function withChecksum(value: object): string {
  const fields = JSON.stringify(value).slice(0, -1);
  return `${fields},"crc32":"${crc32(fields)}"}\n`;
}

export function parseChecked<T>(text: string): Readonly<{ value: Partial<T>; isSound: boolean }> {
  const { crc32: _, ...value } = parseObject<{ crc32: string }>(text) ?? {};
  const ending = ENDING.exec(text);
  return { value, isSound: !ending || ending[1] === `${crc32(text.slice(0, ending.index))}` };
}
