// Lines joined into headings, paragraphs and code. A PDF marks none of them, so sizes and gaps must tell.
import { BREAK, type Line } from './lines.js';

export type Block = Readonly<{ tag: 'h1' | 'h2' | 'h3' | 'p' | 'pre'; text: string }>;

const HEADING_SCALE = 1.15;
// More than this in large type is a lead paragraph or a poster.
const MAX_HEADING_LENGTH = 200;
// The width of a character, as a share of the type's size.
const MEAN_WIDTH = 0.5;
const BULLET = /^[•◦▪■●‣∙]/;
const DOT_LEADER = /(?:\. ?){5}\s*\w+$/;
const SENTENCE_END = /[.!?:。]["'”’)]?$/;
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}、。，]/u;

export function blocksOf(lines: readonly Line[]): Block[] {
  const prose = lines.filter(({ isCode }) => !isCode);
  const bodySize = commonest((prose.length > 0 ? prose : lines).map(({ size, text }) => [size, text.length]));
  const steps = lines.flatMap((line, at): [number, number][] => {
    const step = ((lines[at - 1]?.y ?? line.y) - line.y) / line.size;
    return line.size === bodySize && step > 0.8 && step < 2.6 ? [[Math.round(step * 20) / 20, 1]] : [];
  });
  const leading = commonest(steps) || 1.2;

  const groups: Line[][] = [];
  for (const line of lines) {
    const group = groups.at(-1);
    if (group && continues(group, line, leading)) group.push(line);
    else groups.push([line]);
  }

  const words = new Set(lines.flatMap(({ text }) => text.toLowerCase().match(/\p{L}+(?:-\p{L}+)?/gu) ?? []));
  return groups.map((group) => {
    if (group.every(({ isCode }) => isCode)) return { tag: 'pre', text: codeOf(group) };
    const text = proseOf(group, words);
    const scale = (group[0] as Line).size / bodySize;
    const isHeading = scale >= HEADING_SCALE && text.length <= MAX_HEADING_LENGTH && /\p{L}{2}/u.test(text);
    if (!isHeading || DOT_LEADER.test(text)) return { tag: 'p', text };
    return { tag: scale >= 1.7 ? 'h1' : scale >= 1.3 ? 'h2' : 'h3', text };
  });
}

function commonest(weighted: readonly (readonly [value: number, weight: number])[]): number {
  const sums = new Map<number, number>();
  for (const [value, weight] of weighted) sums.set(value, (sums.get(value) ?? 0) + weight);
  return [...sums].sort((a, b) => b[1] - a[1])[0]?.[0] ?? 0;
}

function continues(group: readonly Line[], line: Line, leading: number): boolean {
  const last = group.at(-1) as Line;
  const { size } = line;
  const step = (last.y - line.y) / size;
  const isCode = last.isCode && (group[0] as Line).isCode;
  if (Math.abs(last.size - size) > 1 || BULLET.test(line.text) || DOT_LEADER.test(last.text)) return false;
  if (isCode) return line.isCode && step > -0.5 && step < 2.5 * leading;
  if (Math.abs(step) < 0.5) return true;
  // The top of the next column or page.
  if (step < 0) return !line.isCode && !SENTENCE_END.test(last.text) && /^\p{Ll}/u.test(line.text);
  if (step > 1.2 * leading) return false;
  if (last.text.endsWith(BREAK)) return true;
  const isIndented = line.left - last.left > 0.8 * size;
  if (isIndented && SENTENCE_END.test(last.text)) return false;
  // A line that had room for the next word was ended on purpose.
  const before = group.at(-2);
  const right = Math.max(line.right, before && before.y > last.y ? before.right : 0);
  const firstWord = UNSPACED.test(line.text[0] as string) ? 1 : (line.text.split(' ', 1)[0] as string).length;
  return right - last.right < (firstWord + 6) * MEAN_WIDTH * size;
}

function codeOf(lines: readonly Line[]): string {
  const margin = lines.reduce((least, { left }) => Math.min(least, left), Number.POSITIVE_INFINITY);
  const indented = lines.map(({ text, left, right }) => {
    const columns = right > left ? Math.round(((left - margin) * text.length) / (right - left)) : 0;
    return ' '.repeat(Math.min(columns, 80)) + text.replaceAll(BREAK, '-');
  });
  return indented.join('\n');
}

function proseOf(lines: readonly Line[], words: ReadonlySet<string>): string {
  const parts = lines.map(({ text }, at) => {
    const next = lines[at + 1]?.text;
    if (text.endsWith(BREAK)) return next !== undefined && isOneWord(text, next, words) ? text : `${text}-`;
    const isUnspaced = UNSPACED.test(text.at(-1) as string) && UNSPACED.test(next?.[0] ?? '');
    return next === undefined || isUnspaced ? text : `${text} `;
  });
  return parts.join('').replaceAll(BREAK, '');
}

/** "co-operate" or "cooperate": the document's own spelling elsewhere decides. Failing that, the typesetter broke it. */
function isOneWord(line: string, next: string, words: ReadonlySet<string>): boolean {
  const start = /\p{L}*$/u.exec(line.slice(-40, -1))?.[0] ?? '';
  const end = /^\p{L}*/u.exec(next)?.[0] ?? '';
  if (start === '' || end === '') return false;
  if (words.has(`${start}${end}`.toLowerCase())) return true;
  return !words.has(`${start}-${end}`.toLowerCase()) && !(/\p{Ll}$/u.test(start) && /^\p{Lu}/u.test(end));
}
