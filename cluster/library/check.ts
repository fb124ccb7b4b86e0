import { statSync } from 'node:fs';
import { orUndefined, ShoalError } from '../../src/base/errors.js';
import { badSetting } from '../../src/base/refusal.js';
import { HTML_FILE, rootOf } from '../answers/check/site-root.js';
import type { Subject } from '../answers/check/subject.js';
import { openClient } from '../client/open.js';
import type { CheckOptions, CheckResult, Finding } from './answer-types.js';
import { givenOf, seedBatchesOf } from './input.js';
import { strict } from './pages.js';

const OWN_OPTIONS = ['seeds', 'folder', 'file', 'dir', 'fresh', 'baseUrl', 'offline', 'ignore', 'accept', 'signal'];

/** As `shoal check`. All findings are held in memory. */
export async function check(options: CheckOptions): Promise<CheckResult> {
  if (typeof options !== 'object' || options === null) throw noTarget();
  const {
    seeds = [],
    folder,
    file,
    dir,
    fresh,
    baseUrl,
    offline = false,
    ignore = [],
    accept = [],
    signal,
    ...settings
  } = options;
  const batches = seedBatchesOf(seeds);
  const isBuilt = folder !== undefined || file !== undefined;
  if (isBuilt === (batches.length > 0 || dir !== undefined)) throw noTarget();
  if (folder !== undefined && !orUndefined(() => statSync(folder).isDirectory()))
    throw badTarget(`${folder} is not a folder. Name the folder of a built site.`);
  if (file !== undefined && !(HTML_FILE.test(file) && orUndefined(() => statSync(file).isFile())))
    throw badTarget(`${file} is not an HTML file. Name a page of a built site.`);
  const path = file === undefined ? folder : rootOf(file, folder);
  if (baseUrl !== undefined && !isBuilt) throw badTarget('baseUrl goes with folder or file. Leave it out.');
  if (fresh && batches.length === 0) throw badTarget('fresh starts over, and so needs seeds.');
  if (!Array.isArray(accept) || !accept.every(Number.isInteger))
    throw badSetting('Give accept as a list of statuses, such as [403, 503].');
  const given = await givenOf(settings, OWN_OPTIONS);

  const [{ newTally }, { compileIgnore }, { ScratchCrawls }, { checkSubject }, subjects] = await Promise.all([
    import('../answers/check/check.js'),
    import('../answers/check/ignore-list.js'),
    import('../answers/check/scratch-crawls.js'),
    import('../answers/check/subject.js'),
    import('../answers/check/subjects.js'),
  ]);
  const patterns = [ignore].flat().map((pattern) => compileIgnore(String(pattern)));
  const ignores = (url: string): boolean => patterns.some((matches) => matches(url));
  const accepts = (status: number): boolean => accept.includes(status);
  const crawls = new ScratchCrawls({ signal });
  async function resultOf(subject: Subject): Promise<CheckResult> {
    const tally = newTally();
    const findings: Finding[] = [];
    for await (const finding of checkSubject(subject, crawls, { offline, ignores, accepts, signal }, tally)) {
      signal?.throwIfAborted();
      findings.push(finding);
    }
    const { 'missing-fragment': missingFragments, 'soft-404': soft404s, ...counts } = tally;
    return { ok: counts.broken === 0 && counts.pages > 0, ...counts, missingFragments, soft404s, findings };
  }

  signal?.throwIfAborted();
  try {
    if (path !== undefined) return await subjects.withFolder(crawls, { path, file, baseUrl, given }, resultOf);
    if (batches.length > 0)
      return await resultOf(await subjects.crawledSite(crawls, { dir, fresh, given, seeds: () => batches }));
    const client = await openClient({ dir: dir as string });
    return await subjects
      .storedCrawl(strict(client), dir, given)
      .then(resultOf)
      .finally(() => client.close());
  } finally {
    await crawls.close();
  }
}

const badTarget = (message: string): ShoalError => new ShoalError('BAD_TARGET', 'input', message);
const noTarget = (): ShoalError =>
  badTarget(
    "Give check() one thing to check: { seeds: 'example.com' }, { folder: 'public' }, { file: 'a.html' } or { dir: 'shoal-data' }.",
  );
