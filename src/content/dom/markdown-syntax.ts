// How GitHub's Markdown spells things. Invariant: a page's text stays text, and never turns into markup or HTML.

// A `!` that ends a text would turn a link after it into an image.
const MARKUP = /[\\`*[\]<~]|&(?=#?\w+;)|!$|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const BLOCK_MARK = /^(?:[#>|]|[-+](?=\s|$)|[-=:](?=[-=:| ]*$))/gm;
const LIST_NUMBER = /^(\d+)([.)])(?=\s|$)/gm;

export function escapeText(text: string): string {
  return text.replace(MARKUP, '\\$&');
}

/** From inline Markdown in which each newline is a `<br>`. Two in a row part paragraphs. */
export function paragraphs(inline: string): string[] {
  const lines = inline.split('\n').map((line) => line.trim().replace(/\\!$/, '!'));
  const text = lines.join('\n').trim().replace(BLOCK_MARK, '\\$&').replace(LIST_NUMBER, '$1\\$2');
  return text === '' ? [] : text.split(/\n{2,}/).map((paragraph) => paragraph.replaceAll('\n', '\\\n'));
}

/** Marks must touch the words, so spaces at the ends move outside them. */
export function wrap(inline: string, open: string, close = open): string {
  const core = inline.trim();
  if (core === '') return inline;
  const start = inline.length - inline.trimStart().length;
  return `${inline.slice(0, start)}${open}${core.replace(/\n+/g, ' ')}${close}${inline.slice(start + core.length)}`;
}

function ticksAround(code: string, least: number): string {
  let length = least;
  for (const [run] of code.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

export function codeSpan(code: string): string {
  const ticks = ticksAround(code, 1);
  const pad = code.includes('`') ? ' ' : '';
  return wrap(code, ticks + pad, pad + ticks);
}

export function codeBlock(code: string, language = ''): string {
  const fence = ticksAround(code, 3);
  return `${fence}${language}\n${code.replace(/^\n+/, '').trimEnd()}\n${fence}`;
}

export function destination(url: string): string {
  return url.replace(/[()<>\\`| ]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
}

export function prefixed(text: string, first: string, rest = ' '.repeat(first.length)): string {
  const prefix = (line: string, at: number): string =>
    line === '' ? rest.trimEnd() : (at === 0 ? first : rest) + line;
  return text.split('\n').map(prefix).join('\n');
}

/** The first row is the head. A short row needs no padding, but the head fixes the number of columns. */
export function pipeTable([head = [], ...body]: readonly (readonly string[])[]): string {
  const width = body.reduce((most, row) => Math.max(most, row.length), head.length);
  const wholeHead = Array.from({ length: width }, (_, column) => head[column] ?? '');
  const line = (row: readonly string[]): string => `| ${row.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [wholeHead, wholeHead.map(() => '---'), ...body].map(line).join('\n');
}
