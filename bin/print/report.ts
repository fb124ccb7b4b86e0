// A report as text. It is for people, in a pipe too; programs take --json.
import type { Report } from '../../cluster/answers/report/report.js';
import { type Bar, type Faults, sectionsOf, type Table } from '../../cluster/answers/report/sections.js';
import { clean, widthOf, wrap } from '../../src/text/display.js';
import type { Style } from '../terminal/style.js';

const BAR_WIDTH = 30;
const NOTE_WIDTH = 100;
const TONES = { error: 'red', warning: 'yellow', notice: 'cyan' } as const;

export function reportLines(report: Report, style: Style): string[] {
  const { title, warning, headlines, charts, tables, faults, passed } = sectionsOf(report);
  const noted = (note: string | undefined): string[] =>
    note ? wrap(note, Math.min(NOTE_WIDTH, style.width - 2)).map((line) => `  ${style.paint('dim', line)}`) : [];
  const section = (name: string, lines: string[], note?: string): string[] => [
    '',
    style.paint('bold', name),
    ...lines,
    ...noted(note),
  ];
  return [
    style.paint('bold', clean(title)),
    ...noted(warning),
    ...aligned(headlines),
    ...charts.flatMap((chart) => section(chart.title, barLines(chart.bars, style), chart.note)),
    ...tables.flatMap((table) => section(table.title, rowLines(table), table.note)),
    ...section(
      'Site audit',
      faults.flatMap((found) => faultLines(found, style)),
      passed,
    ),
    ...noted(faults.some(({ more }) => more) ? '`shoal export --table issues` lists every issue.' : undefined),
  ];
}

function barLines(bars: readonly Bar[], style: Style): string[] {
  return aligned(bars.map(({ label, figure }) => [label, figure])).map((line, at) => {
    const { part, isBad } = bars[at] as Bar;
    const cells = Math.ceil(part * Math.min(BAR_WIDTH, style.width - widthOf(line) - 3));
    return style.isTerminal && cells > 0 ? `${line}  ${style.paint(isBad ? 'red' : 'cyan', '▇'.repeat(cells))}` : line;
  });
}

/** A URL goes last, where its length moves nothing else. */
function rowLines({ heads, rows }: Table): string[] {
  if (heads[0] !== 'URL') return aligned([heads, ...rows]);
  return rows.map(([url = '', figure = '']) => `  ${figure.padStart(7)}  ${clean(url)}`);
}

function faultLines({ title, severity, fix, count, more, examples }: Faults, style: Style): string[] {
  const lines = examples.map(({ url, detail }) => `    ${clean(url)}  ${style.paint('dim', clean(detail))}`);
  const head = `  ${style.paint(TONES[severity], `[${severity}]`)} ${title}: ${count}`;
  return [head, ...lines, ...(more ? [`    ${more}`] : []), `    To mend: ${fix}`];
}

/** The first column to the left, and the others to the right. */
function aligned(rows: readonly (readonly string[])[]): string[] {
  const cleaned = rows.map((cells) => cells.map(clean));
  const widths = cleaned[0]?.map((_, at) => Math.max(...cleaned.map((cells) => widthOf(cells[at] ?? '')))) ?? [];
  const padded = (cell: string, at: number): string => {
    const padding = ' '.repeat((widths[at] ?? 0) - widthOf(cell));
    return at === 0 ? cell + padding : padding + cell;
  };
  return cleaned.map((cells) => `  ${cells.map(padded).join('  ')}`);
}
