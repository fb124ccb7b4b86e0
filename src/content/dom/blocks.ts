// What a page's content says, without its markup. Text, Markdown and sections are all written from this.

/** A link's address is as the page wrote it. */
export type Mark = 'strong' | 'em' | 'del' | 'sup' | 'sub' | Readonly<{ href: string }>;

/** `marks` runs from the outermost in. A newline in `text` is a line break; an image's `text` is its `alt`. */
export type Run = Readonly<{
  kind: 'text' | 'code' | 'tex' | 'image';
  text: string;
  marks: readonly Mark[];
  src?: string;
}>;

export type Item = { blocks: Block[]; ticked?: boolean };
export type Row = readonly (readonly Block[])[];

export type Block = Readonly<
  | { kind: 'paragraph'; runs: readonly Run[] }
  | { kind: 'heading'; runs: readonly Run[]; level: number; fragment: string }
  | { kind: 'code'; text: string; language: string }
  | { kind: 'rule' }
  | { kind: 'quote'; blocks: readonly Block[] }
  | { kind: 'list'; items: readonly Item[]; start?: number }
  | { kind: 'table'; rows: readonly Row[]; hasHead: boolean }
>;

export const plain = (text: string): Run => ({ kind: 'text', text, marks: [] });
export const tickOf = ({ ticked }: Pick<Item, 'ticked'>): string =>
  ticked === undefined ? '' : ticked ? '[x] ' : '[ ] ';

/** For places that hold no blocks, such as a heading or a cell. `gap` stands between two blocks. */
export function runsOf(blocks: readonly Block[], gap: string, runs: Run[] = []): Run[] {
  for (const block of blocks) {
    if (runs.length > 0) runs.push(plain(gap));
    if ('runs' in block) for (const run of block.runs) runs.push(run);
    else if (block.kind === 'code') {
      for (const text of block.text.split('\n')) runs.push({ kind: 'code', text, marks: [] }, plain(gap));
    } else if (block.kind === 'quote') runsOf(block.blocks, gap, runs);
    else if (block.kind === 'table') runsOf(block.rows.flat(2), gap, runs);
    else if (block.kind === 'list') {
      for (const [at, item] of block.items.entries()) {
        runs.push(plain(`${gap}${block.start === undefined ? '•' : `${block.start + at}.`} ${tickOf(item)}`));
        for (const run of runsOf(item.blocks, gap)) runs.push(run);
      }
    }
  }
  return runs;
}
