export type Cell = string | number;

/** Three significant digits, or the whole number where that has more. */
export function figure(value: number): string {
  if (!Number.isFinite(value)) return '-';
  return value.toLocaleString('en', value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 });
}

/** In Markdown, on standard output. Progress goes to standard error. */
export function printTable(title: string, heads: readonly string[], rows: readonly (readonly Cell[])[]): void {
  const line = (cells: readonly Cell[]) =>
    `| ${cells.map((cell) => (typeof cell === 'number' ? figure(cell) : cell)).join(' | ')} |`;
  console.log(['', title, '', line(heads), line(heads.map(() => '---')), ...rows.map(line), ''].join('\n'));
}
