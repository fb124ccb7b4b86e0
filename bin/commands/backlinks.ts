import type { Backlink, LinkTarget } from '../../cluster/answers/backlinks/backlinks.js';
import type { SiteAnswer } from '../../cluster/answers/backlinks/sites.js';
import { urlsFor } from '../../cluster/client/find-page.js';
import { readCrawlInput, SETTING_FLAGS } from '../options/crawl-input.js';
import { askCrawl, TARGET_FLAGS } from '../options/target.js';
import { tablesProgress } from '../print/progress.js';
import { type Call, type Command, EXIT, textOf, usageError } from '../terminal/command.js';
import { abortOnInterrupt } from '../terminal/interrupt.js';
import { type Column, printList } from '../terminal/table.js';

const FETCH_SETTINGS = ['delay', 'concurrency', 'timeout', 'retries', 'user-agent', 'contact', 'proxy', 'allow-net'];
const FETCH_FLAGS = SETTING_FLAGS.filter(({ name }) => FETCH_SETTINGS.includes(name));

const LINK_COLUMNS: readonly Column<Backlink>[] = [
  { title: 'FROM', value: (link) => link.from },
  { title: 'TO', value: (link) => link.to, colour: (link) => (link.redirectsTo ? 'yellow' : undefined) },
  { title: 'KIND', value: (link) => link.kind, colour: () => 'dim' },
  { title: 'REL', value: (link) => link.rel },
  { title: 'TEXT', value: (link) => link.text },
];

const VERDICT_COLOURS = { linked: 'green', 'not-linked': 'red', unverified: 'yellow' } as const;
const SITE_COLUMNS: readonly Column<SiteAnswer>[] = [
  { title: 'VERDICT', value: (site) => site.verdict, colour: (site) => VERDICT_COLOURS[site.verdict] },
  { title: 'FROM', value: (site) => site.from },
  { title: 'TO', value: (site) => site.link?.to },
  { title: 'REL', value: (site) => site.link?.rel },
  { title: 'TEXT OR REASON', value: (site) => site.link?.text ?? reasonOf(site) },
];

export const command: Command = {
  args: ['URL|HOST'],
  flags: [
    { name: 'external', help: "Leave out the links of the target's own host" },
    { name: 'sites', value: 'FILE|-', help: 'Fetch the pages of this seed file, and say which link to the target' },
    ...TARGET_FLAGS,
    ...FETCH_FLAGS.map((flag) => ({ ...flag, group: 'With --sites' })),
  ],
  about:
    'A name without a scheme or a slash is a host, with its www twin. Links that arrive through a redirect count. ' +
    'A pipe gets source, target, kind, rel and text, parted by tabs.',
  examples: [
    ['shoal backlinks example.com/pricing', 'See who links to one page'],
    ['shoal backlinks example.com --external', 'See which other hosts link to this one'],
    ['shoal backlinks example.com --sites partners.csv', 'Check that each listed page still has its link'],
  ],
  run(call) {
    const target = linkTargetOf(call.args[0] as string);
    const sites = textOf(call.flags, 'sites');
    return sites === undefined ? fromCrawl(call, target) : fromSites(call, target, sites);
  },
};

function linkTargetOf(typed: string): LinkTarget {
  const urls = urlsFor(typed);
  if (/[/?#]/.test(typed)) return { urls, hosts: [] };
  const { hostname } = new URL(urls[0] as string);
  const port = /:\d+$/.exec(typed.trim())?.[0] ?? '';
  const bare = hostname.replace(/^www\./, '');
  return { urls: [], hosts: [bare + port, `www.${bare}${port}`] };
}

function fromCrawl(call: Call, target: LinkTarget): Promise<number> {
  const stray = FETCH_SETTINGS.find((name) => name in call.flags);
  if (stray !== undefined) throw usageError(`--${stray} goes with --sites FILE. Add that, or leave it out.`);
  return askCrawl(call, async (client) => {
    const { backlinksOf } = await import('../../cluster/answers/backlinks/backlinks.js');
    async function* links(): AsyncIterable<Backlink> {
      const found = backlinksOf(client, target, { onProgress: tablesProgress(call.err) });
      for await (const link of found) {
        call.err.liveLine('');
        if (!(call.flags.external && link.isInternal)) yield link;
      }
    }
    if ((await printList(call, links(), LINK_COLUMNS, linkJson)) > 0) return;
    call.err.note(`No ${call.flags.external ? 'outside ' : ''}page of the crawl links to ${call.args[0]}.`);
  });
}

async function fromSites(call: Call, target: LinkTarget, path: string): Promise<number> {
  const stray = ['dir', 'config', 'catalog', 'external'].find((name) => name in call.flags);
  if (stray !== undefined) throw usageError(`--sites fetches its own pages, and has no use for --${stray}. Keep one.`);
  const input = await readCrawlInput({ ...call, args: [], flags: { ...call.flags, seeds: [path] } });
  if (!input.seeds) throw usageError(`There is no URL in ${path}. Give one on each line.`);
  // A variable that was set for a crawl, such as SHOAL_MAX_PAGES or SHOAL_ARCHIVE, has no say here.
  const given = Object.fromEntries(Object.entries(input.given).filter(([name]) => FETCH_SETTINGS.includes(name)));
  const signal = abortOnInterrupt(call.err);
  const { askSites } = await import('../../cluster/answers/backlinks/sites.js');
  const answers = await askSites({ target, seeds: input.seeds('page'), given, signal });
  await printList(call, answers, SITE_COLUMNS, siteJson);
  const linked = answers.filter(({ verdict }) => verdict === 'linked').length;
  call.err.note(`Pages that link to ${call.args[0]}: ${linked} of ${answers.length}.`);
  return signal.aborted ? EXIT.interrupted : EXIT.done;
}

function linkJson({ from, to, kind, text, rel, redirectsTo, isPageNofollow }: Backlink): object {
  return { from, to, kind, text, rel, redirectsTo, pageNofollow: isPageNofollow || undefined };
}

function siteJson(site: SiteAnswer): object {
  const { from, verdict, link, page } = site;
  return {
    ...(link && linkJson(link)),
    from,
    verdict,
    outcome: page?.outcome,
    status: page?.status,
    reason: reasonOf(site),
    reasonCode: verdict === 'unverified' ? (page?.reasonCode ?? 'other') : undefined,
  };
}

function reasonOf({ verdict, page }: SiteAnswer): string | undefined {
  return verdict === 'unverified' ? (page?.reason ?? 'It was not read to its end.') : undefined;
}
