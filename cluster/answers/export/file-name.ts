// Where a page's Markdown goes. Invariant: the path stays inside its folder and is legal on Linux, macOS and Windows.
// It depends on the URL alone, so a later export replaces the same file.
import { createHash } from 'node:crypto';
import { orUndefined } from '../../../src/base/errors.js';

// File systems allow 255 bytes a name, and Windows 260 characters a path unless told otherwise.
const MAX_NAME_CHARS = 50;
const MAX_FOLDERS = 8;
/** Windows takes these names for devices, whatever their ending. */
export const DEVICE = /^(?:con|prn|aux|nul|(?:com|lpt)[\d¹²³]) *(?:\.|$)/i;

/**
 * `/guide/intro.html` is `guide/intro.html.md`, `/guide` is `guide.md` and `/guide/` is `guide/_index.md`.
 * A name that lost anything of its URL (capitals, a query, odd characters) ends with a hash, so none is shared.
 */
export function markdownPath(url: string): string {
  const { protocol, hostname, port, pathname } = new URL(url);
  const site = `${hostname}${port && `_${port}`}${protocol === 'http:' ? '_http' : ''}`;
  const segments = pathname.split('/').slice(1);
  const last = segments.pop() as string;
  // A folder must not take the name of a page's file.
  const folders = [site, ...segments.slice(0, MAX_FOLDERS)].map((folder) => safe(folder).replace(/\.md$/, '_md'));
  const name = last === '' ? '_index' : safe(last);
  const isExact = [...folders, last && name].join('/') === site + pathname && !/[?#]/.test(url) && last !== '_index';
  const hash = isExact ? '' : hashSuffix(url);
  return `${folders.join('/')}/${name}${hash}.md`;
}

function safe(segment: string): string {
  const letters = [
    ...decoded(segment)
      .toLowerCase()
      .replace(/[^\p{L}\p{M}\p{N}._-]+/gu, '-'),
  ];
  const name = letters
    .slice(0, MAX_NAME_CHARS)
    .join('')
    .replace(/^[.-]+|\.+$/g, '_');
  return name === '' || DEVICE.test(name) ? `_${name}` : name;
}

export const hashSuffix = (text: string): string => `~${createHash('sha256').update(text).digest('hex').slice(0, 12)}`;

export const decoded = (segment: string): string => orUndefined(() => decodeURIComponent(segment)) ?? segment;
