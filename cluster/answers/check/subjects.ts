// The three things that can be checked: a folder, a site, and a crawl that exists.
import { DIRECT } from '../../../src/ports/fetcher.js';
import { seedUrl } from '../../../src/seeds/seed-url.js';
import { mergeGiven } from '../../../src/settings/resolve.js';
import type { Given } from '../../../src/settings/settings.js';
import { NO_LIMIT } from '../../../src/settings/table.js';
import type { Client } from '../../client/client.js';
import { Directory } from '../../directory/directory.js';
import { FolderSite } from './folder-site.js';
import { type ScratchCrawls, SITE_DEFAULTS } from './scratch-crawls.js';
import type { Subject } from './subject.js';

/** Our own server needs no manners, and a folder has no traps but for a link to itself, which repeats its name. */
const FOLDER_SETTINGS: Given = {
  'robots-file': '',
  'host-concurrency': 8,
  'follow-nofollow': true,
  'trap-budget': NO_LIMIT,
  sitemaps: false,
  scope: 'host',
  delay: 0,
  proxy: DIRECT,
};

/** The folder is served for as long as `use` takes. With `file`, only the links of that and of its styles are checked. */
export async function withFolder<Result>(
  crawls: ScratchCrawls,
  { path, file, baseUrl, given }: Readonly<{ path: string; file?: string; baseUrl?: string; given: Given }>,
  use: (subject: Subject) => Promise<Result>,
): Promise<Result> {
  const folder = new FolderSite(path, baseUrl && seedUrl(baseUrl), file);
  await folder.listen();
  try {
    const settings = mergeGiven(mergeGiven(SITE_DEFAULTS, given), {
      ...FOLDER_SETTINGS,
      ...(file && { 'max-depth': 0 }),
    });
    const { client } = await crawls.crawl('site', { given: settings, seeds: () => folder.seeds() });
    return await use({ client, given, folder, isFresh: true });
  } finally {
    folder.close();
  }
}

export async function crawledSite(
  crawls: ScratchCrawls,
  site: Parameters<ScratchCrawls['crawl']>[1],
): Promise<Subject> {
  const { dir, fresh, given } = site;
  const before = dir !== undefined && Directory.exists(dir) && !fresh ? await rememberedIn(dir) : {};
  const defaults = Object.fromEntries(Object.entries(SITE_DEFAULTS).filter(([name]) => !(name in before)));
  const { client, wasFinished } = await crawls.crawl('site', { ...site, given: { ...defaults, ...given } });
  return { client, given: mergeGiven(before, given), isFresh: !wasFinished };
}

/** `dir` is where `client` reads, if it is on this machine. */
export async function storedCrawl(client: Client, dir: string | undefined, given: Given): Promise<Subject> {
  const before = dir !== undefined && !client.live ? await rememberedIn(dir) : {};
  return { client, given: mergeGiven(before, given), isFresh: false };
}

async function rememberedIn(dir: string): Promise<Given> {
  return (await (await Directory.open(dir)).catalogStore().load())?.state.plan.given ?? {};
}
