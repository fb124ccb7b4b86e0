// What a word is. Pages and queries are folded alike, so SQLite's tokenizer has only to split at ASCII, and to stem.

// These scripts put no space between words. Each character is indexed as a word, and a run of them sought as a phrase.
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\u30fc';
const UNSPACED_CHAR = new RegExp(`[${UNSPACED}]`, 'gu');
const WORD = new RegExp(`[${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}\\xad])+`, 'gu');
// Accents, the vowel points of Hebrew and Arabic, soft hyphens and variation selectors.
const IGNORED = /[\u0300-\u036f]|[\u05b0-\u05bd]|[\u064b-\u0652]|[\ufe00-\ufe0f]|\xad/g;
// Letters that Unicode does not take apart.
const PLAIN: Record<string, string> = { ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ı: 'i', ς: 'σ' };

export function fold(text: string): string {
  return text.replace(/[\x80-\uffff]+/g, foldRun).toLowerCase();
}

function foldRun(run: string): string {
  return run
    .replace(/[^\p{L}\p{N}\p{M}\xad]/gu, ' ')
    .normalize('NFKD')
    .replace(IGNORED, '')
    .normalize('NFC')
    .toLowerCase()
    .replace(/[ßæœøłđıς]/g, (letter) => PLAIN[letter] as string)
    .replace(UNSPACED_CHAR, ' $& ');
}

export function wordsOf(text: string): string[] {
  return fold(text).match(/[a-z0-9\x80-\uffff]+/g) ?? [];
}

/** The words of a text as it is written, with their places. */
export const writtenWords = (text: string): Iterable<RegExpExecArray> => text.matchAll(WORD);
