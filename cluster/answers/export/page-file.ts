// A page's Markdown file says by itself whose it is and whether it was edited. So a folder needs no list of its files,
// which a killed export could leave wrong, or a second crawl overwrite.
import { createHash } from 'node:crypto';
import { orUndefined } from '../../../src/base/errors.js';

export type PageFile = Readonly<{
  url: string;
  fetchedAtMs: number;
  /** As the file states it. Absent in the files of a shoal that wrote none. */
  checksum?: string;
  /** The rest of the file has that checksum. */
  isIntact: boolean;
}>;

const FRONT_MATTER = /^---\n(?:.+\n)*?(?=---\n)/;
const UNCOUNTED = /^(?:fetchedAt|checksum): .*\n/gm;

/** `document` has front matter, which gets a last line. */
export function withChecksum(document: string): Readonly<{ text: string; checksum: string }> {
  const checksum = checksumOf(document);
  return { text: document.replace(FRONT_MATTER, (matter) => `${matter}checksum: "${checksum}"\n`), checksum };
}

/** `undefined` for a text that no export wrote. */
export function readPageFile(written: string): PageFile | undefined {
  const text = withLineFeeds(written);
  const [matter = ''] = FRONT_MATTER.exec(text) ?? [];
  const [url, fetchedAt = '', checksum] = ['url', 'fetchedAt', 'checksum'].map((key) => {
    const quoted = new RegExp(`^${key}: (".*")$`, 'm').exec(matter)?.[1];
    return quoted && orUndefined((): string => JSON.parse(quoted));
  });
  const fetchedAtMs = Date.parse(fetchedAt);
  if (url === undefined || Number.isNaN(fetchedAtMs)) return undefined;
  return { url, fetchedAtMs, checksum, isIntact: checksum === checksumOf(text) };
}

/** Of all that the file shows, but for the time of its fetch. */
function checksumOf(document: string): string {
  const counted = withLineFeeds(document).replace(FRONT_MATTER, (matter) => matter.replace(UNCOUNTED, ''));
  return createHash('sha256').update(counted).digest('hex').slice(0, 32);
}

/** Git may change a file's line ends, and that is no edit. */
const withLineFeeds = (text: string): string => text.replaceAll('\r', '');
