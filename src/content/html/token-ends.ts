// Where comments and raw text end: the stretches of a page in which a tag is not a tag.
import { spells } from './name-table.js';
import { endsTagName, UNFINISHED } from './tag-reader.js';

const [BANG, DASH, SLASH, LESS, GREATER] = [0x21, 0x2d, 0x2f, 0x3c, 0x3e] as const;

/** The position after a comment, a doctype or anything else that HTML skips, given that of its `<`. */
export function commentEnd(bytes: Buffer, start: number): number {
  const isProperComment = spells(bytes, start, '<!--');
  for (let at = bytes.indexOf(GREATER, start); at >= 0; at = bytes.indexOf(GREATER, at + 1)) {
    if (!isProperComment || followsDashes(bytes, at)) return at + 1;
    // `-->` may share its dashes with the opening; `--!>` may not.
    if (at >= start + 7 && bytes[at - 1] === BANG && followsDashes(bytes, at - 1)) return at + 1;
  }
  return UNFINISHED;
}

/** The position of the end tag that closes the raw text of the element `name`. */
export function rawTextEnd(bytes: Buffer, start: number, name: string): number {
  if (name === 'plaintext') return UNFINISHED;
  for (let at = bytes.indexOf(LESS, start); at >= 0; at = bytes.indexOf(LESS, at + 1)) {
    if (isEndTag(bytes, at, name)) return at;
    if (name !== 'script' || !spells(bytes, at, '<!--')) continue;
    at = escapedScriptEnd(bytes, at + 4);
    if (at === UNFINISHED || bytes[at] === LESS) return at;
  }
  return UNFINISHED;
}

// Between `<!--` and `-->` a script may write a whole `<script>…</script>` without ending itself.
// Gives the position of the script's end tag, or of the `>` that ends the escape.
function escapedScriptEnd(bytes: Buffer, start: number): number {
  let inWrittenScript = false;
  for (let at = start; at < bytes.length; at++) {
    if (bytes[at] === GREATER && followsDashes(bytes, at)) return at;
    if (bytes[at] !== LESS) continue;
    if (isTagName(bytes, at + 1, 'script')) inWrittenScript = true;
    else if (isEndTag(bytes, at, 'script')) {
      if (!inWrittenScript) return at;
      inWrittenScript = false;
    }
  }
  return UNFINISHED;
}

function followsDashes(bytes: Buffer, at: number): boolean {
  return bytes[at - 1] === DASH && bytes[at - 2] === DASH;
}

function isEndTag(bytes: Buffer, at: number, name: string): boolean {
  return bytes[at + 1] === SLASH && isTagName(bytes, at + 2, name);
}

function isTagName(bytes: Buffer, at: number, name: string): boolean {
  return spells(bytes, at, name) && endsTagName(bytes[at + name.length]);
}
