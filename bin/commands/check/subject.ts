// What is to be checked: a folder, a site, or a crawl that exists. Each ends as a client and the settings behind it.
import { statSync } from 'node:fs';
import { FolderSite } from '../../../cluster/answers/check/folder-site.js';
import { type ScratchCrawls, SITE_DEFAULTS } from '../../../cluster/answers/check/scratch-crawls.js';
import type { Client } from '../../../cluster/client/client.js';
import { Directory } from '../../../cluster/directory/directory.js';
import { orUndefined } from '../../../src/base/errors.js';
import { DIRECT } from '../../../src/ports/fetcher.js';
import { seedUrl } from '../../../src/seeds/seed-url.js';
import { mergeGiven } from '../../../src/settings/resolve.js';
import type { Given } from '../../../src/settings/settings.js';
import { NO_LIMIT } from '../../../src/settings/table.js';
import { readCrawlInput } from '../../options/crawl-input.js';
import { askCrawl, targetOf } from '../../options/target.js';
import { type Call, textOf, usageError } from '../../terminal/command.js';

export type Subject = Readonly<{ client: Client; given: Given; folder?: FolderSite; isFresh: boolean }>;

// A folder that was never built, such as `public`, must not be taken for a host's name.
const LOOKS_LIKE_PATH = /^(?:[.~]|\/(?!\/)|(?!localhost\b)[\w-]+(?:\/|$))/;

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

export async function withSubject(call: Call, crawls: ScratchCrawls, use: (subject: Subject) => Promise<number>) {
  const { args, flags } = call;
  const path = args.find(isFolder);
  const baseUrl = textOf(flags, 'base-url');
  const lost = args.find((arg) => LOOKS_LIKE_PATH.test(arg) && !isFolder(arg));
  if (lost !== undefined)
    throw usageError(
      `${lost} is not a folder. Name the folder of a built site, or give a URL with http:// or https://.`,
    );
  if (path === undefined && baseUrl !== undefined) {
    throw usageError('--base-url goes with a folder, as in: shoal check ./public --base-url https://example.com/');
  }
  if (path !== undefined) {
    if (args.length > 1 || flags.seeds || flags.dir || flags.catalog) {
      throw usageError('A folder is checked alone and afresh. Leave out other targets, --seeds, --dir and --catalog.');
    }
    if (Directory.exists(path)) throw usageError(`${path} holds a crawl. To check it, run: shoal check --dir ${path}`);
    const { given } = await readCrawlInput({ ...call, args: [] });
    const folder = new FolderSite(path, baseUrl && seedUrl(baseUrl));
    await folder.listen();
    try {
      const settings = mergeGiven(mergeGiven(SITE_DEFAULTS, given), FOLDER_SETTINGS);
      const { client } = await crawls.crawl('site', { given: settings, seeds: () => folder.seeds() });
      return await use({ client, given, folder, isFresh: true });
    } finally {
      folder.close();
    }
  }

  const { given, seeds } = await readCrawlInput(call);
  // The seeds of a configuration file are a target only where no crawl is named.
  if (seeds && (args.length > 0 || flags.seeds || !(flags.dir || flags.catalog))) {
    if (flags.catalog) throw usageError('--catalog checks the crawl that is there. Leave out the URLs, or --catalog.');
    const dir = textOf(flags, 'dir');
    const before = dir !== undefined && Directory.exists(dir) && !flags.fresh ? await rememberedIn(dir) : {};
    const defaults = Object.fromEntries(Object.entries(SITE_DEFAULTS).filter(([name]) => !(name in before)));
    const { client, wasFinished } = await crawls.crawl('site', {
      dir,
      fresh: flags.fresh === true,
      given: { ...defaults, ...given },
      seeds: ({ scope }) => seeds(scope),
    });
    if (wasFinished) call.err.note(`The crawl in ${dir} had finished, so its answers are used. --fresh asks anew.`);
    return use({ client, given: mergeGiven(before, given), isFresh: !wasFinished });
  }
  if (flags.fresh) throw usageError('--fresh starts over, and so needs a URL.');
  const target = await targetOf(call);
  return askCrawl(call, async (client) => {
    const before = 'dir' in target && !client.live ? await rememberedIn(target.dir) : {};
    return use({ client, given: mergeGiven(before, given), isFresh: false });
  });
}

async function rememberedIn(dir: string): Promise<Given> {
  return (await (await Directory.open(dir)).catalogStore().load())?.state.plan.given ?? {};
}

const isFolder = (path: string): boolean => orUndefined(() => statSync(path).isDirectory()) ?? false;
