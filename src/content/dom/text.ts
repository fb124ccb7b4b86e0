// The text that a reader sees in a part of a page.
import { type Block, type Run, tickOf } from './blocks.js';
import { readBlocks, type Skip } from './read-blocks.js';
import type { Node } from './tree.js';
import { neverText } from './unseen.js';

export { BLOCKS, type Skip } from './read-blocks.js';

const SPACES = /\s{2,}|[^\S ]/g;
// Endings of ordinals, marks such as ® and †, and a note's number in brackets are read rightly on the line.
const PLAIN_WHEN_RAISED = /^(?:st|nd|rd|th|er|re|e|ème|[^\p{L}\p{N}+−-]*|[[(].*[\])])$/u;

export function collapse(text: string): string {
  return text.replace(SPACES, ' ').trim();
}

export function blockText(roots: readonly Node[], skip: Skip = neverText): string {
  return textOf(readBlocks(roots, skip));
}

export function lineText(node: Node, skip?: Skip): string {
  return collapse(blockText([node], skip));
}

/** A line for each block, and for each row of a table. Only code keeps its own spacing. */
export function textOf(blocks: readonly Block[]): string {
  return addLines([], blocks).join('\n');
}

function addLines(lines: string[], blocks: readonly Block[]): string[] {
  for (const block of blocks) {
    if ('runs' in block) {
      for (const line of runText(block.runs).split('\n')) {
        const text = collapse(line);
        if (text !== '') lines.push(text);
      }
    } else if (block.kind === 'code') lines.push(block.text);
    else if (block.kind === 'quote') addLines(lines, block.blocks);
    else if (block.kind === 'list') {
      for (const item of block.items) {
        const first = lines.length;
        if (addLines(lines, item.blocks).length > first) lines[first] = tickOf(item) + lines[first];
      }
    } else if (block.kind === 'table') {
      for (const row of block.rows) {
        const cells = row.map((cell) => addLines([], cell));
        const text = cells.flat().join(cells.every((cell) => cell.length < 2) ? ' ' : '\n');
        if (text !== '') lines.push(text);
      }
    }
  }
  return lines;
}

const shiftOf = (run: Run | undefined) => run?.marks.findLast((mark) => mark === 'sup' || mark === 'sub');

function runText(runs: readonly Run[]): string {
  let text = '';
  for (let at = 0; at < runs.length; at++) {
    const run = runs[at] as Run;
    const shift = shiftOf(run);
    if (shift === undefined) {
      if (run.kind !== 'image') text += run.text;
      continue;
    }
    const first = at;
    while (shiftOf(runs[at + 1]) === shift) at++;
    text += shifted(runs.slice(first, at + 1), runs[first - 1]?.text ?? '', runs[at + 1]?.text ?? '');
  }
  return text;
}

/** `10^4`, a note as `[1]`, and `101_2`. A subscript after a letter stays in its word, as in `H2O`. */
function shifted(runs: readonly Run[], before: string, after: string): string {
  const written = runs.map(({ kind, text }) => (kind === 'image' ? '' : text)).join('');
  const text = written.trim();
  const isRaised = shiftOf(runs[0]) === 'sup';
  const isNote = runs.some(({ marks }) => marks.some((mark) => typeof mark === 'object'));
  const isPower = text.startsWith('(') && !isNote && /\d/.test(before.slice(-1));
  if (isRaised ? PLAIN_WHEN_RAISED.test(text) && !isPower : text === '' || !/\d/.test(before.slice(-1))) return written;
  const isOnePiece =
    /^[+−-]?[\p{L}\p{N}.]+$/u.test(text) && !/^[\p{L}\p{N}]/u.test(written.slice(text.length) || after);
  const apart = isNote ? `[${text}]` : `${isRaised ? '^' : '_'}${isOnePiece || isPower ? text : `(${text})`}`;
  return written.replace(text, () => apart);
}

/** Runs of other characters than spaces; in Chinese and Japanese, which have no spaces, each character. */
export function countWords(text: string): number {
  let words = 0;
  let inWord = false;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const standsAlone = code >= 0x3040 && code <= 0x9fff;
    const isSpace = code <= 0x20 || code === 0xa0 || (code >= 0x3000 && code < 0x3040);
    if (standsAlone || (!isSpace && !inWord)) words++;
    inWord = !isSpace && !standsAlone;
  }
  return words;
}
