// A report in words and rounded figures. The text and the HTML page both show this, so they cannot disagree.
import { formatDuration, formatSize } from '../../../src/base/units.js';
import type { Count } from './answers.js';
import type { Report } from './report.js';
import { SEVERITIES, type Severity } from './rules.js';
import type { Spread } from './spread.js';
import type { Share } from './weights.js';

/** `part` is the bar's length, from 0 to 1. */
export type Bar = Readonly<{ label: string; figure: string; part: number; isBad?: boolean }>;
export type Chart = Readonly<{ title: string; note?: string; bars: Bar[] }>;
/** The first column is text, and the others are figures. */
export type Table = Readonly<{ title: string; note?: string; heads: string[]; rows: string[][] }>;
export type Faults = Readonly<{
  title: string;
  severity: Severity;
  fix: string;
  count: string;
  more?: string;
  examples: Report['issues'][0]['examples'];
}>;

type Sections = Readonly<{
  title: string;
  warning?: string;
  headlines: [name: string, figure: string][];
  charts: Chart[];
  tables: Table[];
  /** The gravest first. */
  faults: Faults[];
  /** Names the checks that found nothing. */
  passed?: string;
}>;

const MAX_BARS = 12;
const PHASES = { dnsMs: 'DNS', connectMs: 'Connecting', tlsMs: 'TLS', waitMs: 'First byte', receiveMs: 'Receiving' };
const BAD_ANSWER = /^[45]\d\d$|^(HTTP_ERROR|TOO_[A-Z_]+|TIMEOUT|[A-Z]+_FAILED|BAD_RESPONSE|CRASHED)$/;

const count = (amount: number): string => amount.toLocaleString('en');
const time = (ms: number): string => (ms < 10 ? `${Number(ms.toFixed(1))}ms` : formatDuration(ms));
const percent = (share: number): string => (share > 0 && share < 0.0005 ? '<0.1%' : `${(share * 100).toFixed(1)}%`);

export function sectionsOf(report: Report): Sections {
  const [seed, ...otherSeeds] = report.seeds;
  const found = SEVERITIES.flatMap((severity) =>
    report.issues.filter((group) => group.severity === severity && group.count > 0),
  );
  const unfinished = `The crawl is ${report.state}, so these figures are partial, and a sitemap orphan may yet be linked to.`;
  return {
    title: seed ? `Crawl of ${seed}${otherSeeds.length > 0 ? ' and others' : ''}` : 'Crawl report',
    warning: report.state === 'finished' ? undefined : unfinished,
    headlines: [
      ['URLs seen', count(report.urls)],
      ['HTML pages', count(report.htmlPages)],
      ['Domains seen', count(report.domains.seen)],
      ['Domains fetched', count(report.domains.fetched)],
      ['Received', formatSize(report.receivedBytes)],
      ['On disk', formatSize(report.diskBytes)],
      ['Network time', time(report.network.totalMs)],
      ['Audit issues', count(found.reduce((sum, finding) => sum + finding.count, 0))],
    ],
    charts: chartsOf(report).filter(({ bars }) => bars.length > 0),
    tables: tablesOf(report).filter(({ rows }) => rows.length > 0),
    faults: found.map(({ title, severity, fix, count: total, examples }) => ({
      title,
      severity,
      fix,
      count: count(total),
      more: total > examples.length ? `and ${count(total - examples.length)} more` : undefined,
      examples,
    })),
    passed: passedIn(report),
  };
}

/** A crawl fetches no image by default, and finding none broken then says nothing. */
function passedIn({ issues, types }: Report): string | undefined {
  const hasImages = types.some(({ name }) => name.startsWith('image/'));
  const empty = issues.filter((group) => group.count === 0);
  const passed = empty.filter(({ kind }) => hasImages || kind !== 'broken-image');
  const names = passed.map(({ title }) => title.charAt(0).toLowerCase() + title.slice(1));
  const sentences = [
    names.length > 0 && `None found: ${names.join(', ')}.`,
    passed.length < empty.length && 'No image was fetched. To find broken ones, crawl with --assets all.',
  ];
  return sentences.filter(Boolean).join(' ') || undefined;
}

function chartsOf(report: Report): Chart[] {
  const { network, shares, responseBands: bands } = report;
  const times = bands.map(({ fromMs, count }, at) => {
    const next = bands[at + 1];
    return {
      name: next ? `${fromMs === 0 ? 'under' : `${time(fromMs)} to`} ${time(next.fromMs)}` : `over ${time(fromMs)}`,
      count,
    };
  });
  const phases = Object.entries(PHASES).map(([phase, name]) => ({ name, count: network.byPhase[phase] ?? 0 }));
  const share = (label: string, { share }: Share): Bar => ({ label, figure: percent(share), part: share });
  const unknown = shares.over1kBScript.unknown;
  return [
    { title: 'Outcomes', bars: barsOf(report.outcomes, count, report.outcomes.length) },
    { title: 'Statuses', bars: barsOf(report.statuses) },
    { title: 'Types fetched', bars: barsOf(report.types) },
    { title: 'Fetched by depth', bars: barsOf(report.depths) },
    { title: 'Response times', bars: barsOf(times.slice(0, times.findLastIndex((band) => band.count > 0) + 1)) },
    {
      title: 'Most-linked domains',
      note: `By the pages on other domains that link to them. Domains linked to: ${count(report.domains.linked)}.`,
      bars: barsOf(
        report.domains.mostLinked.map(({ domain, pages }) => ({ name: domain, count: pages })),
        count,
        Infinity,
      ),
    },
    {
      title: 'Waiting on the network',
      note: `Summed over requests, which overlap. From the first answer to the last took ${time(network.spanMs)}.`,
      bars: report.responseMs ? barsOf(phases, time) : [],
    },
    {
      title: 'Shares of HTML pages',
      note: unknown > 0 ? `Not counted as over 1 kB: ${count(unknown)} whose scripts were not all fetched.` : undefined,
      bars: [
        share('Sent compressed', shares.compressed),
        share('Over 1 kB of JavaScript', shares.over1kBScript),
        share('Empty without JavaScript', shares.emptyWithoutScript),
      ].filter(() => report.htmlPages > 0),
    },
  ];
}

function barsOf(counts: readonly Count[], format = count, maxBars = MAX_BARS): Bar[] {
  const shown = counts.slice(0, counts.length > maxBars ? maxBars - 1 : undefined);
  const rest = counts.slice(shown.length);
  if (rest.length > 0)
    shown.push({ name: `${rest.length} more`, count: rest.reduce((sum, row) => sum + row.count, 0) });
  const most = Math.max(1, ...shown.map((row) => row.count));
  return shown.map(({ name, count }) => ({
    label: name,
    figure: format(count),
    part: count / most,
    isBad: BAD_ANSWER.test(name),
  }));
}

function tablesOf({ sizes, responseMs, slowest, largest }: Report): Table[] {
  const row = (name: string, spread: Spread | null, format = formatSize): string[][] =>
    spread
      ? [[name, count(spread.count), ...[spread.mean, spread.p50, spread.p90, spread.p99, spread.max].map(format)]]
      : [];
  return [
    {
      title: 'Sizes and times',
      note: 'Sizes are for each HTML page, uncompressed. An external size counts the pages whose files were all fetched.',
      heads: ['', 'Count', 'Mean', 'Median', 'p90', 'p99', 'Max'],
      rows: [
        ...row('HTML', sizes.html),
        ...row('JavaScript, inline', sizes.inlineScript),
        ...row('JavaScript, external', sizes.externalScript),
        ...row('CSS, inline', sizes.inlineStyle),
        ...row('CSS, external', sizes.externalStyle),
        ...row('Response time', responseMs, time),
      ],
    },
    { title: 'Slowest pages', heads: ['URL', 'Time'], rows: slowest.map((page) => [page.url, time(page.responseMs)]) },
    { title: 'Largest pages', heads: ['URL', 'Size'], rows: largest.map((page) => [page.url, formatSize(page.bytes)]) },
  ];
}
