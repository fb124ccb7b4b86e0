// A line of a page's text is often a whole paragraph, in which one changed word is hard to find.
export type DiffLine = Readonly<{ sign: string; before: string; changed: string; after: string }>;

const wordsOf = (line: string): string[] => line.slice(1).split(/(?=\s)|(?<=\s)/);

function sharedLength(one: readonly string[], other: readonly string[]): number {
  const at = one.findIndex((word, index) => word !== other[index]);
  return at === -1 ? one.length : at;
}

function against(line: string, other: string): DiffLine {
  const [words, others] = [wordsOf(line), wordsOf(other)];
  const start = sharedLength(words, others);
  const end = words.length - sharedLength(words.slice(start).reverse(), others.slice(start).reverse());
  const part = (from: number, to?: number) => words.slice(from, to).join('');
  return { sign: line.charAt(0), before: part(0, start), changed: part(start, end), after: part(end) };
}

/** The lines of a unified diff. Where one line takes the place of one other, `changed` spans the words that differ. */
export function diffLines(diff: string): DiffLine[] {
  const lines = diff.trimEnd().split('\n');
  const signs = lines.map((line) => line.charAt(0)).join('');
  const isSwapAt = (at: number) => signs.startsWith('-+', at) && signs[at - 1] !== '-' && signs[at + 2] !== '+';
  return lines.flatMap((line, at) => {
    if (line.startsWith('@@')) return at === 0 ? [] : against(' …', ' …');
    const other = isSwapAt(at) ? lines[at + 1] : isSwapAt(at - 1) ? lines[at - 1] : line;
    return against(line, other ?? line);
  });
}
