// The text that a reader sees in a part of a page.
import { type Element, type Node, walk } from './tree.js';
import { neverText } from './unseen.js';

export { isHidden, neverText } from './unseen.js';

const names = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

export const BLOCKS = names(`address article aside blockquote body caption center dd details dialog dir div dl dt
  fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre
  section summary table tbody tfoot thead tr ul`);
const SPACES = /\s{2,}|[^\S ]/g;

export type Skip = (element: Element) => boolean;

export function collapse(text: string): string {
  return text.replace(SPACES, ' ').trim();
}

/** A line for each block. Only `<pre>` keeps its own spacing. */
export function blockText(roots: readonly Node[], skip: Skip = neverText): string {
  const lines: string[] = [];
  let line = '';
  let openPres = 0;
  const endLine = (): void => {
    if (line === '') return;
    const text = openPres > 0 ? line.trimEnd() : collapse(line);
    if (text !== '') lines.push(text);
    line = '';
  };
  for (const root of roots) {
    walk(root, {
      enter(element) {
        if (element !== root && skip(element)) return false;
        const name = element.tagName;
        if (name === 'br' || BLOCKS.has(name)) endLine();
        else if (name === 'td' || name === 'th') line += ' ';
        if (name === 'pre') openPres++;
        return true;
      },
      leave({ tagName }) {
        if (BLOCKS.has(tagName)) endLine();
        if (tagName === 'pre') openPres--;
      },
      text(value) {
        line += value;
      },
    });
    endLine();
  }
  return lines.join('\n');
}

export function lineText(node: Node, skip?: Skip): string {
  return collapse(blockText([node], skip));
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
