// The routes that list, make, rename and delete a server's crawls.
import { setTimeout as sleep } from 'node:timers/promises';
import { orUndefined, ShoalError } from '../../../src/base/errors.js';
import { isoTime } from '../../../src/base/units.js';
import type { Given } from '../../../src/settings/settings.js';
import { openClient } from '../../client/open.js';
import { statusJson } from '../../client/status.js';
import { Directory } from '../../directory/directory.js';
import { crawlOrderOf } from './crawl-order.js';
import { problemOf, refusal } from './problem.js';
import type { ApiRequest, Route, Served } from './route.js';
import { MAX_NAME_CHARS, ref } from './schemas.js';
import type { ServedCrawl } from './served-crawl.js';
import { servedStatus } from './served-status.js';
import { giveOrder } from './steering.js';

export const CRAWL_PATH = '/crawls/{id}';

// How this machine reaches the web, and what it must leave alone. A new crawl is no way round the operator's choices.
const INHERITED = ['dns', 'ca', 'proxy', 'block-list', 'min-free', 'contact', 'user-agent'];
// One crawl that hangs must not hold up the list.
const PATIENCE_MS = 3000;

// biome-ignore format: two lines a route read better than seven
export const CRAWL_ROUTES: Readonly<Record<string, Route>> = {
  'GET /crawls': { id: 'listCrawls', summary: 'List the crawls, the newest first, with their status',
    reply: ref('Crawls'), answer: list },
  'POST /crawls': { id: 'createCrawl', summary: 'Make a separate crawl, and run it if it is given seeds',
    body: ref('NewCrawl'), isBodyOptional: true, reply: ref('CrawlId'), answer: create },
  [`GET ${CRAWL_PATH}`]: { id: 'getCrawl', summary: "Give a crawl's name and status",
    reply: ref('Crawl'), answer: (served) => entryOf(served, served) },
  [`PATCH ${CRAWL_PATH}`]: { id: 'renameCrawl', summary: 'Rename a crawl',
    body: ref('CrawlName'), reply: ref('Crawl'), answer: rename },
  [`DELETE ${CRAWL_PATH}`]: { id: 'deleteCrawl', summary: 'Stop a crawl, and delete all that it has stored',
    reply: ref('CrawlId'), answer: ({ crawls, id = '' }) => crawls.delete(id).then(() => ({ id })) },
};

async function list(served: Served) {
  const { crawls } = served;
  const [own, ...items] = await Promise.all(
    [crawls.own, ...crawls.all().reverse()].map((crawl) => entryOf(served, crawl)),
  );
  return { items, next: null, own, maxRunning: crawls.slots.count, canCreate: crawls.canCreate };
}

async function entryOf({ crawls }: Served, crawl: ServedCrawl) {
  const label = crawl.id === undefined ? undefined : crawls.labelOf(crawl.id);
  const { status, problem } = await Promise.race([servedStatus(crawl), giveUp()]).then(
    (status) => ({ status, problem: null }),
    (error: unknown) => ({ status: undefined, problem: problemOf(error) }),
  );
  return {
    id: crawl.id ?? null,
    name: label?.name ?? nameAfter(status?.firstSeeds[0]),
    createdAt: label ? isoTime(label.createdAtMs) : null,
    status: status ? statusJson(status) : null,
    problem,
  };
}

async function giveUp(): Promise<never> {
  await sleep(PATIENCE_MS, undefined, { ref: false });
  throw new ShoalError('UNREACHABLE', 'halted', 'This crawl is slow to answer. Its machine may be very busy.');
}

function nameAfter(seed = ''): string {
  const url = orUndefined(() => new URL(seed));
  if (!url) return 'Unnamed crawl';
  const path = (orUndefined(() => decodeURI(url.pathname)) ?? url.pathname).replace(/\p{Cc}/gu, encodeURI);
  return [...(url.host + path.replace(/\/$/, ''))].slice(0, MAX_NAME_CHARS).join('');
}

async function create({ crawls, allowNet }: Served, { body: { name, ...rest } }: ApiRequest) {
  const checkedName = name === undefined || name === null || name === '' ? undefined : checkName(name);
  const order = Object.keys(rest).length > 0 ? await crawlOrderOf(rest) : { urls: [], given: {} };
  const id = await crawls.create(checkedName, async (dir) => {
    const given = { ...(await inheritedFrom(crawls.own)), ...order.given };
    const client = await openClient({ dir });
    await giveOrder(client, { ...order, given }, allowNet).finally(() => client.close());
  });
  return { id };
}

async function inheritedFrom({ dir = '' }: ServedCrawl): Promise<Given> {
  const given = (await (await Directory.open(dir)).catalogStore().load())?.state.plan.given ?? {};
  return Object.fromEntries(Object.entries(given).filter(([name]) => INHERITED.includes(name)));
}

async function rename(served: Served, { body: { name, ...rest } }: ApiRequest) {
  if (Object.keys(rest).length > 0)
    throw refusal('BAD_NAME', 'Only the name is changed here. Send settings to POST /crawls/ID/crawl.');
  await served.crawls.rename(served.id ?? '', checkName(name));
  return entryOf(served, served);
}

function checkName(name: unknown): string {
  const trimmed = typeof name === 'string' ? name.trim() : '';
  if (trimmed !== '' && [...trimmed].length <= MAX_NAME_CHARS && !/\p{Cc}/u.test(trimmed)) return trimmed;
  throw refusal('BAD_NAME', `name: Give one line of text, of 1 to ${MAX_NAME_CHARS} characters.`);
}
