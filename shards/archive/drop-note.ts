// What stays of a WARC file that has been dropped: a line beside where it was, which says where its bytes are.
import { crc32 } from 'node:zlib';
import { orUndefined } from '../../src/base/errors.js';
import { parseArchive } from '../../src/net/s3/location.js';

export type DropNote = Readonly<{ archive: string; length: number; sha256: string }>;

const SUFFIX = '.dropped';

export const noteName = (file: string): string => file + SUFFIX;

/** Any other name is given back as it is. */
export const notedFile = (name: string): string => (name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : name);

/** It has a checksum of its own, since a wrong length would make a sound file look cut. */
export function noteText({ archive, length, sha256 }: DropNote): string {
  return `${JSON.stringify({ archive, length, sha256, crc32: crc32(`${archive} ${length} ${sha256}`) })}\n`;
}

/** `undefined` for a damaged one. */
export function parseNote(text: string): DropNote | undefined {
  return orUndefined(() => {
    const { archive, length, sha256 } = JSON.parse(text);
    const note = { archive: parseArchive(archive), length: Number(length), sha256: String(sha256) };
    return noteText(note) === text ? note : undefined;
  });
}
