// What is to be checked: a folder or one file of it, a site, or a crawl that exists. Each ends as a client and the settings behind it.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { ScratchCrawls } from '../../../cluster/answers/check/scratch-crawls.js';
import { HTML_FILE, rootOf } from '../../../cluster/answers/check/site-root.js';
import type { Subject } from '../../../cluster/answers/check/subject.js';
import { crawledSite, storedCrawl, withFolder } from '../../../cluster/answers/check/subjects.js';
import { Directory } from '../../../cluster/directory/directory.js';
import { orUndefined } from '../../../src/base/errors.js';
import { clean } from '../../../src/text/display.js';
import { readCrawlInput } from '../../options/crawl-input.js';
import { askCrawl, targetOf } from '../../options/target.js';
import { type Call, textOf, usageError } from '../../terminal/command.js';

// A folder that was never built, such as `public`, must not be taken for a host's name.
const LOOKS_LIKE_PATH = /^(?:[.~]|\/(?!\/)|(?!localhost\b)[\w-]+(?:\/|$)|[^/:]+\.(?:x?html|htm)$)/;
// Some of these are also the endings of host names, so they count only where the file is there.
const SOURCE_FILE = /\.(?:mdx?|rst|txt|css|xml|pdf)$/i;

export async function withSubject(call: Call, crawls: ScratchCrawls, use: (subject: Subject) => Promise<number>) {
  const { args, flags } = call;
  const isPage = (arg: string): boolean => HTML_FILE.test(arg) && isFile(arg);
  const path = args.find((arg) => isFolder(arg) || isPage(arg));
  const file = path !== undefined && isPage(path) ? path : undefined;
  const root = textOf(flags, 'root');
  const baseUrl = textOf(flags, 'base-url');
  const lost = args.find(
    (arg) => (LOOKS_LIKE_PATH.test(arg) || (SOURCE_FILE.test(arg) && isFile(arg))) && !isFolder(arg) && !isPage(arg),
  );
  if (lost !== undefined)
    throw usageError(
      `${lost} is not a folder or an HTML file. Name the folder or a page of a built site, or give a URL with http:// or https://.`,
    );
  if (path === undefined && baseUrl !== undefined) {
    throw usageError('--base-url goes with a folder, as in: shoal check ./public --base-url https://example.com/');
  }
  if (file === undefined && root !== undefined) {
    throw usageError('--root goes with one file, as in: shoal check public/blog/a.html --root public');
  }
  if (path !== undefined) {
    if (args.length > 1 || flags.seeds || flags.dir || flags.catalog) {
      throw usageError(
        'A folder or a file is checked alone and afresh. Leave out other targets, --seeds, --dir and --catalog.',
      );
    }
    if (file === undefined && Directory.exists(path))
      throw usageError(`${path} holds a crawl. To check it, run: shoal check --dir ${path}`);
    const { given } = await readCrawlInput({ ...call, args: [] });
    const folder = file === undefined ? path : rootOf(file, root);
    if (file !== undefined && root === undefined)
      call.err.note(`Links are looked up in ${clean(resolve(folder))}. If the site starts elsewhere, give --root.`);
    return withFolder(crawls, { path: folder, file, baseUrl, given }, use);
  }

  const { given, seeds } = await readCrawlInput(call);
  // The seeds of a configuration file are a target only where no crawl is named.
  if (seeds && (args.length > 0 || flags.seeds || !(flags.dir || flags.catalog))) {
    if (flags.catalog) throw usageError('--catalog checks the crawl that is there. Leave out the URLs, or --catalog.');
    const dir = textOf(flags, 'dir');
    const subject = await crawledSite(crawls, {
      dir,
      fresh: flags.fresh === true,
      given,
      seeds: ({ scope }) => seeds(scope),
    });
    if (!subject.isFresh)
      call.err.note(`The crawl in ${dir} had finished, so its answers are used. --fresh asks anew.`);
    return use(subject);
  }
  if (flags.fresh) throw usageError('--fresh starts over, and so needs a URL.');
  const target = await targetOf(call);
  return askCrawl(call, async (client) =>
    use(await storedCrawl(client, 'dir' in target ? target.dir : undefined, given)),
  );
}

const isFile = (path: string): boolean => orUndefined(() => statSync(path).isFile()) ?? false;
const isFolder = (path: string): boolean => orUndefined(() => statSync(path).isDirectory()) ?? false;
