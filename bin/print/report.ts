// A report as text. It is for people, in a pipe too; programs take --json.
import type { Report } from '../../cluster/answers/report/report.js';
import { type Bar, type Faults, sectionsOf, type Table } from '../../cluster/answers/report/sections.js';
import { clean, widthOf, wrap } from '../../src/text/display.js';
import type { Look } from '../terminal/look.js';

const BAR_WIDTH = 30;
const NOTE_WIDTH = 100;

export function reportLines(report: Report, look: Look): string[] {
  const { title, warning, headlines, charts, tables, faults, passed } = sectionsOf(report);
  const noted = (note: string | undefined): string[] =>
    note ? wrap(note, Math.min(NOTE_WIDTH, look.width - 2)).map((line) => `  ${look.paint('dim', line)}`) : [];
  const section = (name: string, lines: string[], note?: string): string[] => [
    '',
    look.paint('bold', name),
    ...lines,
    ...noted(note),
  ];
  const none = passed.length > 0 ? `None found: ${passed.join(', ').toLowerCase()}.` : undefined;
  return [
    look.paint('bold', clean(title)),
    ...noted(warning),
    ...aligned(headlines),
    ...charts.flatMap((chart) => section(chart.title, barLines(chart.bars, look), chart.note)),
    ...tables.flatMap((table) => section(table.title, rowLines(table), table.note)),
    ...section(
      'Site audit',
      faults.flatMap((found) => faultLines(found, look)),
      none,
    ),
    ...noted(faults.some(({ more }) => more) ? '`shoal export --table issues` lists every issue.' : undefined),
  ];
}

function barLines(bars: readonly Bar[], look: Look): string[] {
  return aligned(bars.map(({ label, figure }) => [label, figure])).map((line, at) => {
    const { part, isBad } = bars[at] as Bar;
    const cells = Math.ceil(part * Math.min(BAR_WIDTH, look.width - widthOf(line) - 3));
    return look.isTerminal && cells > 0 ? `${line}  ${look.paint(isBad ? 'red' : 'cyan', '▇'.repeat(cells))}` : line;
  });
}

/** A URL goes last, where its length moves nothing else. */
function rowLines({ heads, rows }: Table): string[] {
  if (heads[0] !== 'URL') return aligned([heads, ...rows]);
  return rows.map(([url = '', figure = '']) => `  ${figure.padStart(7)}  ${clean(url)}`);
}

function faultLines({ title, count, more, examples }: Faults, look: Look): string[] {
  const lines = examples.map(({ url, detail }) => `    ${clean(url)}  ${look.paint('dim', clean(detail))}`);
  return [`  ${title}: ${look.paint('yellow', count)}`, ...lines, ...(more ? [`    ${more}`] : [])];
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
