// Links that are not to be checked. The patterns are those of --exclude, and may also name a fragment.
import { ShoalError } from '../../../src/base/errors.js';
import { readTextFile } from '../../../src/text/text-file.js';
import { compileGlob } from '../../../src/web/scope/glob.js';
import { compilePattern } from '../../../src/web/scope/patterns.js';
import { UrlReader } from '../../../src/web/url/reader.js';

// Every link is tried against every pattern, so a longer list would be slow.
const MAX_FILE_BYTES = 512_000;
const BARE_HOST = /^(?:\*\.)?[\w-]+(?:\.[\w-]+)+$/;

export type Ignores = (url: string) => boolean;

const urls = new UrlReader({ stripParams: [], ignoreQuery: false });

/** The matcher takes a URL, a path, or an href that is neither. */
export function compileIgnore(pattern: string): Ignores {
  if (pattern.startsWith('re:')) {
    const matches = placeMatcher(pattern);
    const expression = new RegExp(pattern.slice('re:'.length));
    return (url) => matches(url) || expression.test(url);
  }
  const [place = '', fragment] = splitAtHash(pattern);
  if (fragment === undefined) return placeMatcher(pattern);
  const matchesPlace = placeMatcher(place || '*');
  const matchesFragment = compileGlob(new URL(`http://host/#${fragment}`).hash.slice(1));
  return (url) => {
    const [start = '', end] = splitAtHash(url);
    return end !== undefined && matchesFragment(end) && matchesPlace(start);
  };
}

/** One pattern a line. A comment starts with `#` at a line's start or after white space. */
export async function readIgnoreFile(path: string): Promise<Ignores[]> {
  const text = await readTextFile(path, `--ignore-file: The file ${path}`, MAX_FILE_BYTES);
  return text.split(/[\n\u0085\u2028\u2029]/).flatMap((line, at) => {
    // A spreadsheet adds quotes and empty cells, and DOS a Ctrl-Z.
    const pattern = (line.replaceAll('\x1a', '').split(/(?:^|\s)#/, 1)[0] as string)
      .replace(/(?<![\s,;])[\s,;]+$/, '')
      .trim()
      .replace(/^(["'])(.*)\1$/, '$2');
    try {
      return pattern === '' ? [] : [compileIgnore(pattern)];
    } catch (error) {
      if (!(error instanceof ShoalError)) throw error;
      throw new ShoalError(error.code, 'input', `${path}, line ${at + 1}: ${error.message}`);
    }
  });
}

function placeMatcher(pattern: string): Ignores {
  // `example.com` and `logo.png` look alike, so both readings count.
  const readings = BARE_HOST.test(pattern) ? [pattern, `http*://${pattern}/*`] : [pattern];
  const matchers = readings.map(compilePattern);
  const matchesText = compileGlob(pattern);
  return (url) => {
    const address = urls.parse(url.startsWith('/') ? `http://folder.invalid${url}` : url);
    return address ? matchers.some((matches) => matches(address)) : matchesText(url);
  };
}

function splitAtHash(text: string): string[] {
  const hash = text.indexOf('#');
  return hash < 0 ? [text] : [text.slice(0, hash), text.slice(hash + 1)];
}
