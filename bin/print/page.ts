// A URL's record, for people.
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { isFailure } from '../../src/base/outcome.js';
import { formatDuration, formatSize, isoTime } from '../../src/base/units.js';
import { responsesOf } from '../../src/net/render/copies.js';
import type { Colour, Style } from '../terminal/style.js';
import { type Column, fieldLines, tableLines } from '../terminal/table.js';

const PHASES = ['dns', 'connect', 'tls', 'wait', 'receive'] as const;

export function outcomeColour(outcome: string): Colour | undefined {
  if (outcome === 'FETCHED') return 'green';
  if (outcome === 'REDIRECTED') return 'cyan';
  if (isFailure(outcome)) return 'red';
  return outcome === 'QUEUED' || outcome === 'OUT_OF_SCOPE' ? 'dim' : 'yellow';
}

/** Amounts by phase, in the order in which a request passes through them. Keys are `dns` or `dnsMs`. */
export function byPhase(amounts: Readonly<Record<string, number>>, format: (amount: number) => string): string {
  return PHASES.flatMap((phase) => {
    const amount = amounts[phase] ?? amounts[`${phase}Ms`];
    return amount === undefined ? [] : [`${phase} ${format(amount)}`];
  }).join(', ');
}

/** A redirect's reason ends with its target, which a terminal would cut off. */
function noteOf({ outcome, reason, redirectTo, title }: Page): string | undefined {
  return (outcome === 'REDIRECTED' ? redirectTo : undefined) ?? reason ?? title;
}

export const PAGE_COLUMNS: readonly Column<Page>[] = [
  { title: 'OUTCOME', value: (page) => page.outcome, colour: (page) => outcomeColour(page.outcome) },
  { title: 'STATUS', value: (page) => page.status, format: String },
  { title: 'SIZE', value: (page) => page.bytes, format: formatSize },
  { title: 'URL', value: (page) => page.url },
  { title: 'TITLE OR REASON', value: noteOf, colour: () => 'dim' },
];

const CAPTURE_COLUMNS: readonly Column<Capture>[] = [
  { title: 'CAPTURED', value: (capture) => isoTime(capture.atMs) },
  { title: 'STATUS', value: (capture) => capture.status, format: String },
  { title: 'FILE', value: (capture) => capture.file },
  { title: 'OFFSET', value: (capture) => capture.offset, format: String },
];

export function pageLines(page: Page, style: Style): string[] {
  const marks = (['truncated', 'noindex', 'nofollow'] as const).filter((mark) => page[mark]);
  const fields = fieldLines(
    [
      ['url', page.url, 'bold'],
      ['outcome', page.outcome, outcomeColour(page.outcome)],
      ['reason', page.reason],
      ['status', page.status],
      ['redirects to', page.redirectTo],
      ['duplicate of', page.duplicateOf],
      ['title', page.title],
      ['type', page.type],
      ['charset', page.charset],
      ['size', style.isTerminal && page.bytes !== undefined ? formatSize(page.bytes) : page.bytes],
      ['marks', marks.join(', ')],
      ['links', page.links || undefined],
      ['data', page.dataJson],
      ['depth', page.depth],
      ['via', page.via],
      ['fetched', page.fetchedAtMs === undefined ? undefined : isoTime(page.fetchedAtMs)],
      ['address', page.address],
      ['attempts', page.attempts || undefined],
      ['response', page.responseMs === undefined ? undefined : formatDuration(page.responseMs)],
      ['timings', byPhase(page.timings, formatDuration)],
    ],
    style,
  );
  return page.history.length === 0 ? fields : [...fields, '', ...tableLines(CAPTURE_COLUMNS, responsesOf(page), style)];
}
