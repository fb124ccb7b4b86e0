// The scenarios in which one `shoal crawl` runs: broad, growth, a million hosts, and one large host.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import type { Shape } from './pages.js';
import { ask, interruption, Program } from './program.js';
import { figure, printTable } from './table.js';
import { between, reaching, type Sample, watch } from './watch.js';
import { startWeb, type Web } from './web.js';

/** The default politeness. The rate of an address is spelled out only because loopback is exempt from the default. */
export const POLITE = ['--scope', 'web', '--address-rate', '10'];
/** One request at a time would take 28 hours over a million pages. */
export const OWN_SITE = ['--assets', 'none', '--delay', '0', '--host-concurrency', '250'];

/** The crawl goes on until it has had both its `seconds` and its `pages`. Each that is given brings its table. */
export type Crawl = Readonly<{ name: string; shape: Shape; flags: string[]; seconds?: number; pages?: number }>;

const STEPS = 10;
const RESTART_CAP_SECONDS = 120;

/** The store is left in `folder`, under the crawl's name. */
export async function measureCrawl({ name, shape, flags, seconds, pages }: Crawl, folder: string): Promise<void> {
  const web = await startWeb(shape, folder);
  const dir = join(folder, name);
  const crawler = Program.shoal('crawl', '--fresh', '--dir', dir, ...web.flags, ...flags);
  const isEnough = (last: Sample) => last.seconds >= (seconds ?? 0) && last.pages >= (pages ?? 0);
  const samples = await watch(name, crawler, web, isEnough);
  await crawler.stop();

  const title = `${name}: ${figure(shape.hosts)} ${shape.hosts === 1 ? 'host' : 'hosts'}`;
  printStart(`${title}, from the start of the process`, samples);
  if (seconds) printMinutes(`${title}, by minute`, samples, seconds);
  if (pages) printGrowth(`${title}, by pages fetched`, samples, pages);
  const status: Status = JSON.parse(await ask('status', '--json', '--dir', dir));
  const known = Object.values(status.byOutcome).reduce((sum, count) => sum + count, 0);
  const { pages: served, decodedBytes } = web.counts;
  const diskBytes = status.shards[0]?.diskBytes ?? 0;
  const restarts = status.queued > 0 && !interruption.signal.aborted;
  printTable(
    `${title}, at the end`,
    ['Pages served', 'Fetched', 'Failed', 'URLs known', 'kB a page, decoded', 'On disk', 'Restart, s', 'After kill -9'],
    [
      [
        ...[served, status.fetched, status.failed, known, decodedBytes / served / 1000, diskBytes / served / 1000],
        // The first restart is killed, so the second finds a crash.
        restarts ? await restartSeconds(dir, web, 'SIGKILL') : '-',
        restarts ? await restartSeconds(dir, web, 'SIGINT') : '-',
      ],
    ],
  );
  web.close();
}

/** From the start of the process to the server's first answer. After a crash that includes every host's rest. */
async function restartSeconds(dir: string, web: Web, signal: NodeJS.Signals): Promise<number | string> {
  await sleep(500); // Answers to the last crawler may still be on their way.
  const before = web.counts.requests;
  const crawler = Program.shoal('crawl', '--dir', dir);
  while (web.counts.requests === before && crawler.isRunning && crawler.seconds < RESTART_CAP_SECONDS) await sleep(10);
  crawler.check();
  const seconds = web.counts.requests === before ? 'no request' : crawler.seconds;
  await crawler.stop(signal);
  return seconds;
}

/** A host's first request is for its robots.txt, and its first page comes one delay later. */
function printStart(title: string, samples: readonly Sample[]): void {
  const first = (field: 'requests' | 'pages') => samples.find((sample) => sample[field] > 0)?.seconds ?? 'none';
  printTable(title, ['First request, s', 'First page, s'], [[first('requests'), first('pages')]]);
}

function printMinutes(title: string, samples: readonly Sample[], wanted: number): void {
  const seconds = Math.min(wanted, reaching(samples, 'seconds', wanted).seconds);
  const row = (label: string, start: number, end: number) => {
    const to = reaching(samples, 'seconds', Math.min(end, seconds));
    const { pageRate, requestRate, cores, serverCores } = between(reaching(samples, 'seconds', start), to);
    return [label, pageRate, requestRate, cores, serverCores, to.peakMb];
  };
  const minutes = Array.from({ length: Math.ceil(seconds / 60) }, (_, at) => row(`${at + 1}`, at * 60, at * 60 + 60));
  const heads = ['Minute', 'Pages a second', 'Requests a second', 'Cores', "Server's cores", 'Peak MB'];
  printTable(title, heads, [...minutes, row('All', 0, seconds)]);
}

/**
 * A host's first requests, for robots.txt and a sitemap, bring no page. So the cost of a request is given too. The
 * server's work for a request does not grow, so its cost shows how the machine's own speed has moved.
 */
function printGrowth(title: string, samples: readonly Sample[], pages: number): void {
  const marks = Array.from({ length: STEPS + 1 }, (_, step) => reaching(samples, 'pages', (step * pages) / STEPS));
  const rows = marks.slice(1).flatMap((to, step) => {
    const from = marks[step] as Sample;
    const { pageRate, cpuMsPerPage, cpuMsPerRequest, serverMsPerRequest } = between(from, to);
    return to === from ? [] : [[to.pages, pageRate, cpuMsPerPage, cpuMsPerRequest, serverMsPerRequest, to.peakMb]];
  });
  printTable(title, ['Up to page', 'Pages a second', 'CPU ms a page', 'CPU ms a request', "Server's", 'Peak MB'], rows);
}
