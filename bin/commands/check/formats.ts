// A check's findings for a person, a script, GitHub Actions and JUnit readers. Text from the web stays text in each.
import type { Tally } from '../../../cluster/answers/check/check.js';
import type { Shown } from '../../../cluster/answers/check/subject.js';
import type { LinkVerdict } from '../../../cluster/answers/check/verdict.js';
import { clean, counted, formatCount, jsonLine } from '../../../src/text/display.js';
import type { Colour, Style } from '../../terminal/style.js';

export type Format = Readonly<{
  head?: string;
  tail?: string;
  of(finding: Shown, fails: boolean, style: Style): string;
}>;

const SHOWN_SOURCES = 5;
const COLOURS: Record<LinkVerdict, Colour> = {
  broken: 'red',
  'missing-fragment': 'yellow',
  'soft-404': 'yellow',
  unverified: 'cyan',
};

export const FORMATS: Readonly<Record<string, Format>> = {
  text: {
    of(finding, _, style) {
      const heading = `${style.paint(COLOURS[finding.verdict], finding.verdict)}  ${style.paint('bold', clean(finding.url))}`;
      return `${[heading, causeOf(finding), ...sourceLines(finding)].join('\n    ')}\n`;
    },
  },
  json: { of: jsonLine },
  github: {
    of(finding, fails) {
      const { file, line } = finding.from[0] ?? {};
      const location = file === undefined ? '' : `file=${githubProperty(file)},${line ? `line=${line},` : ''}`;
      const message = [clean(finding.url), causeOf(finding), ...sourceLines(finding)].join('\n');
      return `::${fails ? 'error' : 'warning'} ${location}title=Link ${finding.verdict}::${githubText(message)}\n`;
    },
  },
  junit: {
    // Counts are optional, and leaving them out lets the list stream. A reader refuses a suite without a case.
    head: '<?xml version="1.0" encoding="UTF-8"?>\n<testsuites>\n<testsuite name="shoal check">\n',
    tail: '<testcase classname="links" name="The check ran to its end"/>\n</testsuite>\n</testsuites>\n',
    of(finding, fails) {
      const tag = fails ? 'failure' : 'skipped';
      const detail = `<${tag} message="${xml(causeOf(finding))}">${sourceLines(finding).map(xml).join('\n')}</${tag}>`;
      return `<testcase classname="${finding.verdict}" name="${xml(finding.url)}">${detail}</testcase>\n`;
    },
  },
};

export function summaryOf(tally: Tally): string {
  const parts = [
    `${formatCount(tally.broken)} broken`,
    tally['missing-fragment'] > 0 && counted(tally['missing-fragment'], 'missing fragment'),
    tally['soft-404'] > 0 && counted(tally['soft-404'], 'soft 404'),
    tally.unverified > 0 && `${formatCount(tally.unverified)} could not be verified`,
    tally.ignored > 0 && `${formatCount(tally.ignored)} ignored`,
    tally.unasked > 0 && `${formatCount(tally.unasked)} never asked for`,
  ];
  return `${counted(tally.links, 'link')} on ${counted(tally.pages, 'page')}: ${parts.filter(Boolean).join(', ')}.`;
}

function causeOf({ reason, outcome, status, finalUrl }: Shown): string {
  const redirect = finalUrl === null ? '' : `It redirects to ${finalUrl}. `;
  return clean(`${redirect}${status === 429 ? 'Rate limited. ' : ''}${reason ?? outcome}`);
}

function sourceLines({ from, fromCount }: Shown): string[] {
  const lines = from
    .slice(0, SHOWN_SOURCES)
    .map(({ url, text, file, line }) => `on ${file ?? url}${line ? `:${line}` : ''}${text && `  "${text}"`}`);
  if (fromCount > lines.length) lines.push(`and on ${counted(fromCount - lines.length, 'more page')}`);
  return lines.map(clean);
}

const githubText = (text: string): string => text.replace(/[%\r\n]/g, encodeURIComponent);
const githubProperty = (text: string): string => githubText(clean(text)).replace(/[:,]/g, encodeURIComponent);
const xml = (text: string): string =>
  clean(text)
    .replace(/[\ufffe\uffff\p{Cs}]/gu, '\ufffd')
    .replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);
