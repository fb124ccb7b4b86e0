// How GitHub's Markdown spells things. Invariant: a page's text stays text, and never turns into markup or HTML.

const MARKUP = /[\\`*[\]<~]|&(?=#?\w{1,32};)|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu;
const BLOCK_MARK = /^(?:[#>|]|[-+](?=\s|$)|[-=:](?=[-=:| ]*$))/;
const LIST_NUMBER = /^(\d+)([.)])(?=\s|$)/;
const BARE_ADDRESS = /(?:https?:\/\/|www\.)\S*/gi;

export function escapeText(text: string): string {
  return text.replace(MARKUP, '\\$&');
}

export function escapeLineStart(escaped: string): string {
  return escaped.replace(BLOCK_MARK, '\\$&').replace(LIST_NUMBER, '$1\\$2');
}

/** A parser links a bare address up to the next space, and would take an escape or a mark for a part of it. */
export function guardAddresses(escaped: string, touchesMarkup: boolean): string {
  return escaped.replace(BARE_ADDRESS, (address, at: number) =>
    /[\\|]/.test(address) || (touchesMarkup && at + address.length === escaped.length)
      ? address.replace(/(?<=https?):|(?<=www)\./gi, '\\$&')
      : address,
  );
}

/** TeX stays as it is, but for a space, which it ignores, in what would start a tag or a link's address. */
export function guardTex(tex: string): string {
  return tex.replace(/<(?=\S)|\](?=\()/g, '$& ').replace(/\\.|`/g, (found) => (found === '`' ? '\\`' : found));
}

function ticksAround(code: string, least: number): string {
  let length = least;
  for (const [run] of code.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

export function codeSpan(code: string): string {
  if (!code.includes('`')) return `\`${code}\``;
  const ticks = ticksAround(code, 1);
  return `${ticks} ${code} ${ticks}`;
}

export function codeBlock(code: string, language = ''): string {
  const fence = ticksAround(code, 3);
  return `${fence}${language}\n${code.replace(/^\n+/, '').trimEnd()}\n${fence}`;
}

export function destination(url: string): string {
  const encoded = url.replace(/[()<>\\`| ]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);
  return encoded.replace(/&(?=#?\w{1,32};)/g, '\\&');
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
