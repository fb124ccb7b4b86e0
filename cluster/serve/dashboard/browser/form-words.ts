// Errors and reasons are worded for the command line. Here they get the words of the dashboard.
import { moment } from './words.js';

/** The settings that have a field, by their names in the API. */
export const TITLES = {
  scope: 'How far to go',
  'max-pages': 'Most pages',
  'max-depth': 'Most links deep',
  'max-time': 'Most time',
  'max-bytes': 'Most to download',
  'max-pages-per-host': 'Most pages on a host',
  include: 'Only addresses that match',
  exclude: 'Skip addresses that match',
  delay: 'Rest per request',
  assets: 'Fetch pictures and other media',
  types: 'Read PDFs',
  'outside-links': 'Check links to other sites',
  'follow-nofollow': 'Follow nofollow links',
  timeout: 'Longest wait for a page',
  'max-size': 'Largest file',
  'max-redirects': 'Most redirects in a row',
  'max-url-length': 'Longest address',
  'max-path-repeats': 'Most repeats in a path',
  'max-hosts-per-site': 'Most hosts on a site',
  'trap-budget': 'Most look-alike addresses',
} as const;

export const SCOPES: Readonly<Record<string, string>> = {
  host: 'Stay on the same host',
  page: 'Only these pages',
  prefix: 'Stay in the same folder',
  site: 'Include subdomains',
  web: 'Follow links anywhere',
};

const titleOf = (name: string): string | undefined => new Map(Object.entries(TITLES)).get(name);
const ASK = 'Whoever runs this server can change that.';
const turnOn = (name: keyof typeof TITLES): string => `Turn on “${TITLES[name]}” in Settings.`;

// biome-ignore format: a line for each rewording
const REWORDINGS: readonly (readonly [RegExp, string | ((...found: string[]) => string)])[] = [
  [/outside --scope (\w+) of (\S+)\.$/, (_, scope, seed) => `beyond “${SCOPES[scope]}”, as seen from ${seed}.`],
  [/matches --exclude (.*)\.$/, `matches $1 in “${TITLES.exclude}”.`],
  [/matches no --include pattern/, `matches nothing in “${TITLES.include}”`],
  [/It is an asset that --assets \w+ leaves out.*/, `It is a file that a page embeds, which this crawl leaves out. ${turnOn('assets')}`],
  [/which --types leaves out\. Use --types (\w+).*/, (_, type) => `which this crawl does not download.${type === 'pdf' ? ` ${turnOn('types')}` : ''}`],
  [/The site's owner can use --follow-nofollow\./, turnOn('follow-nofollow')],
  [/Give --trap-budget none/, 'Set --trap-budget to “No limit”'],
  [/Raise --trap-budget \d+/, 'Raise --trap-budget'],
  [/Give a --max-size above/, 'Raise --max-size above'],
  [/To lift that, run: shoal policy .*/, 'You can lift that under Hosts.'],
  [/Run the crawl again to retry\.|Fetch it again with shoal recrawl\./, 'Press “Crawl again” to retry.'],
  [/^This is its last answer\. Asking again has failed since (\S+Z)\./, (_, since) => `Its earlier answer is kept. It has failed since ${moment(since)}.`],
  [/a later recrawl/, 'a later crawl'],
  [/Begin with: shoal crawl URL|Give urls or a setting\./, 'Enter an address first.'],
  [/Pass --allow-net \S+ to reach it\./, 'Whoever runs this server can allow it.'],
  [/The API takes no regular expressions.*/, 'Regular expressions cannot be entered here. Use * for any text, as in /blog/*.'],
  [/Give a glob such as "\/blog\/\*", or "re:".*/, 'Write it like /blog/*.'],
  [/cannot be a seed/, 'cannot be crawled'],
  [/Take that out, and give it with --basic-auth \S+/, 'Take that out.'],
  [/Give a whole URL, or a file of URLs with --seeds FILE/, 'Give a whole address, such as https://example.com/'],
  [/Give a URL/, 'Give an address'],
  [/, or none\./, '.'],
  [/Send the seeds in parts/, 'Add the addresses in parts'],
  [/, or (?:ask another server with|go through|with) --(?:dns|proxy|legacy-tls)/, ''],
  [/is in --block-list/, 'is on the block list'],
  [/which --no-sitemaps leaves out/, 'and this crawl reads none'],
  [/(of|matches) --filter/, '$1 the content filter'],
  [/ of --max-scrolls (\d+)\. Raise that to get more\./, ` of $1 scrolls and clicks. ${ASK}`],
  [/match --wait-for/, 'match'],
  [/^--follow-json cannot read it/, 'It cannot be read as JSON'],
  [/The proxy given with \S+/, 'The proxy'],
  [/The WARC has/, 'The archive has'],
  [/(?<=^|\s)--(max-[a-z-]+) (\d+)/g, (whole, name, most) => (titleOf(name) ? `--${name} (${most})` : whole)],
  [/(?<=^|\s)--([a-z][a-z-]+)/g, (whole, name) => (titleOf(name) ? `“${titleOf(name)}”` : whole)],
  [/^[a-z-]+(?=: | takes )/gm, (name) => titleOf(name) ?? name],
];

const FOR_A_TERMINAL = /(?:^|\s)--[a-z]|(?::|with|[Rr]un) "?shoal [a-z]|\/openapi\.json/;

/** Advice that only a terminal can follow gives way to who can follow it. */
export function inFormWords(text: string): string {
  const reworded = REWORDINGS.reduce((so, [found, words]) => so.replace(found, words as string), text);
  const sentences = reworded.split(/(?<=\.) (?=[A-Z])/);
  const kept = sentences.filter((sentence) => !FOR_A_TERMINAL.test(sentence));
  if (kept.length === sentences.length) return reworded;
  return kept.length === 0 ? reworded : [...kept, ASK].join(' ');
}
