// Runs as a line of Markdown. `*` and `~` count as marks only beside certain characters (CommonMark §6.2);
// where they would not, the mark is written as its HTML tag.
import type { Mark, Run } from './blocks.js';
import { codeSpan, escapeLineStart, escapeText, guardAddresses, guardTex } from './markdown-syntax.js';

/** A link's destination, or `undefined` where only its words are to be written. */
export type Resolve = (href: string) => string | undefined;
type Place = 'paragraph' | 'heading' | 'cell';

/** `spelled` is Markdown already. An opening mark knows where it closes. */
type Token = {
  kind: 'text' | 'code' | 'spelled' | 'break' | 'open' | 'close';
  text: string;
  tag?: string;
  end?: number;
  inLink?: boolean;
};
type Open = Readonly<{ mark: Mark; token: Token; closing: string }>;

const SIGNS: Readonly<Record<string, string>> = { strong: '**', em: '*', del: '~~' };
const WORD = /[\p{L}\p{N}]/u;
// Parsers differ on symbols outside ASCII, so those count as neither word nor gap.
const GAP = /^$|[\s\p{P}!-/:-@[-`{-~]/u;

export function inlineMarkdown(runs: readonly Run[], resolve: Resolve, place: Place): string {
  const tokens = tokensOf(runs, resolve, place);
  for (const [at, token] of tokens.entries()) spell(token, tokens[at - 1], tokens[at + 1], place);
  chooseSigns(tokens);
  return tokens.map(({ text }) => text).join('');
}

const isSame = (a: Mark, b: Mark | undefined): boolean =>
  a === b || (typeof a === 'object' && typeof b === 'object' && a.href === b.href);

/** Marks must touch their words, so a space waits until the marks before it have closed. */
function tokensOf(runs: readonly Run[], resolve: Resolve, place: Place): Token[] {
  const tokens: Token[] = [];
  const open: Open[] = [];
  let gap = '';
  let gapIsCode = true;
  const write = (kind: Token['kind'], text: string): void => {
    const last = tokens.at(-1);
    if (last?.kind === kind && (kind === 'text' || kind === 'code')) last.text += text;
    else tokens.push({ kind, text, inLink: open.some(({ closing }) => closing.startsWith(']')) });
  };
  const closeBeyond = (marks: readonly Mark[]): void => {
    const kept = open.findIndex(({ mark }, at) => !isSame(mark, marks[at]));
    for (const { token, closing } of kept < 0 ? [] : open.splice(kept).reverse()) {
      if (closing !== '') token.end = tokens.push({ kind: 'close', text: closing, tag: token.tag }) - 1;
    }
  };
  const noteGap = (space: string, run: Run): void => {
    if (space === '') return;
    gap = gap === '\n' || (space.includes('\n') && place !== 'heading') ? '\n' : ' ';
    gapIsCode &&= run.kind === 'code';
  };
  for (const run of runs) {
    const src = run.src === undefined ? undefined : resolve(run.src);
    // An image that gives only its words must not run into those beside it.
    const text = run.kind === 'image' && src === undefined && run.text !== '' ? ` ${run.text} ` : run.text;
    const core = text.trim();
    const start = text.length - text.trimStart().length;
    noteGap(text.slice(0, start), run);
    closeBeyond(run.marks);
    if (core === '' && src === undefined) continue;
    if (gap === '\n' && tokens.length > 0) write('break', place === 'cell' ? '<br>' : '\\\n');
    else if (gap !== '' && tokens.length > 0) {
      const goesOn =
        gapIsCode && run.kind === 'code' && tokens.at(-1)?.kind === 'code' && open.length === run.marks.length;
      write(goesOn ? 'code' : 'text', ' ');
    }
    for (const mark of run.marks.slice(open.length)) {
      const opened = opening(mark, resolve);
      open.push(opened);
      if (opened.closing !== '') tokens.push(opened.token);
    }
    if (src !== undefined) write('spelled', `![${escapeText(core)}](${src})`);
    else if (run.kind === 'tex') write('spelled', guardTex(core));
    else write(run.kind === 'code' ? 'code' : 'text', core);
    gap = '';
    gapIsCode = true;
    noteGap(text.slice(start + core.length), run);
  }
  closeBeyond([]);
  return tokens;
}

function opening(mark: Mark, resolve: Resolve): Open {
  if (typeof mark === 'string')
    return { mark, token: { kind: 'open', text: `<${mark}>`, tag: mark }, closing: `</${mark}>` };
  const url = resolve(mark.href);
  return { mark, token: { kind: 'open', text: '[' }, closing: url === undefined ? '' : `](${url})` };
}

function spell(token: Token, before: Token | undefined, after: Token | undefined, place: Place): void {
  const { kind, text, inLink } = token;
  if (kind === 'code') {
    // Parsers differ on `\|` in a cell's code, and `]:` in a link's would make a definition of the line.
    const needsTag = (place === 'cell' && text.includes('\\|')) || (inLink && text.includes(']:'));
    token.text = needsTag ? `<code>${guardAddresses(escapeText(text), true)}</code>` : codeSpan(text);
  } else if (kind === 'text') {
    let escaped = escapeText(text);
    if (!inLink) escaped = guardAddresses(escaped, after !== undefined);
    if (place === 'paragraph' && (before === undefined || before.kind === 'break')) escaped = escapeLineStart(escaped);
    // It would turn the link after it into an image.
    token.text = after?.text === '[' && escaped.endsWith('!') ? `${escaped.slice(0, -1)}\\!` : escaped;
  }
}

/** Every mark is still a tag when its neighbours look at it or has become a sign: punctuation, either way. */
function chooseSigns(tokens: readonly Token[]): void {
  const firstOf = (at: number): string => tokens[at]?.text.charAt(0) ?? '';
  const lastOf = (at: number): string => tokens[at]?.text.slice(-1) ?? '';
  let starsEnd = -1;
  for (const [at, token] of tokens.entries()) {
    const sign = token.kind === 'open' ? SIGNS[token.tag ?? ''] : undefined;
    const { end } = token;
    if (sign === undefined || end === undefined) continue;
    const before = lastOf(at - 1);
    const opens = WORD.test(firstOf(at + 1)) || GAP.test(before);
    const closes = WORD.test(lastOf(end - 1)) || GAP.test(firstOf(end + 1));
    const joinsClosing = tokens[at - 1]?.kind === 'close' && before === sign[0];
    // Within other stars, one that could also close would close them.
    const isClear =
      /\s/.test(before) ||
      (before === '*' && tokens[at - 1]?.kind === 'open') ||
      (/[(["“]/.test(before) && WORD.test(firstOf(at + 1)));
    if (!opens || !closes || joinsClosing || (sign !== '~~' && at < starsEnd && !isClear)) continue;
    token.text = sign;
    (tokens[end] as Token).text = sign;
    if (sign !== '~~') starsEnd = Math.max(starsEnd, end);
  }
}
