// A unified diff of two texts. Lines are matched without their noise, and shown with it.
import { type StructuredPatchHunk, structuredPatch } from 'diff';
import type { Line } from './version.js';

// Myers' algorithm is quadratic in the lines that differ. Past either limit, all between the common start and the
// common end is shown as replaced.
const LIMITS = { maxEditLength: 2000, timeout: 1000 };
const CONTEXT_LINES = 2;
// Keeps a change small enough to post. The rest is cut, with a line that says so.
const MAX_DIFF_CHARS = 64_000;

export function textDiff(before: readonly Line[], after: readonly Line[]): string {
  const textOf = (lines: readonly Line[]): string => lines.map(({ compared }) => `${compared}\n`).join('');
  const patch = structuredPatch('', '', textOf(before), textOf(after), '', '', { ...LIMITS, context: CONTEXT_LINES });
  let diff = '';
  for (const hunk of patch?.hunks ?? [replacement(before, after)]) {
    for (const line of linesOf(hunk, before, after)) {
      diff += `${line}\n`;
      if (diff.length > MAX_DIFF_CHARS) return `${diff.slice(0, MAX_DIFF_CHARS)}\n\\ The rest is cut\n`;
    }
  }
  return diff;
}

function* linesOf(hunk: StructuredPatchHunk, before: readonly Line[], after: readonly Line[]): Iterable<string> {
  const span = (start: number, count: number): string => `${count === 0 ? start - 1 : start},${count}`;
  yield `@@ -${span(hunk.oldStart, hunk.oldLines)} +${span(hunk.newStart, hunk.newLines)} @@`;
  let oldAt = hunk.oldStart - 1;
  let newAt = hunk.newStart - 1;
  for (const [sign] of hunk.lines) {
    yield `${sign}${(sign === '-' ? before[oldAt] : after[newAt])?.shown}`;
    if (sign !== '+') oldAt++;
    if (sign !== '-') newAt++;
  }
}

function replacement(before: readonly Line[], after: readonly Line[]): StructuredPatchHunk {
  const most = Math.min(before.length, after.length);
  let head = 0;
  while (head < most && before[head]?.compared === after[head]?.compared) head++;
  let tail = 0;
  while (head + tail < most && before.at(-1 - tail)?.compared === after.at(-1 - tail)?.compared) tail++;
  const oldLines = before.length - head - tail;
  const newLines = after.length - head - tail;
  const lines = Array<string>(oldLines).fill('-').concat(Array<string>(newLines).fill('+'));
  return { oldStart: head + 1, oldLines, newStart: head + 1, newLines, lines };
}
