// The routes for a crawl's settings, for crawling it again, and for what that finds.
import { KINDS, NEWS_COLUMNS, news, newsRows, pageChange } from './news.js';
import { getSchedule, recrawl, setSchedule } from './recrawl.js';
import type { Route } from './route.js';
import { arrayOf, count, flag, mapOf, object, oneOf, orNull, text, time } from './schemas.js';

const SETTING = object({ name: text, value: { type: ['string', 'number', 'boolean', 'array', 'null'] }, given: flag });
const SCHEDULE = object({
  every: orNull(text),
  nextAt: orNull(time),
  skipped: orNull(object({ at: time, because: oneOf(['paused', 'running', 'empty']) })),
  fault: orNull(text),
});
const NEWS = object(
  {
    items: arrayOf(object({ url: text, change: oneOf(KINDS) }, { to: text, at: time, reason: text })),
    next: orNull(text),
    since: orNull(time),
    counts: mapOf(count),
    compared: count,
    isWhole: { ...flag, description: 'False while URLs are left to compare. Each request compares more.' },
  },
  { truncated: flag, missingShards: arrayOf(text) },
);

const settings: Route['answer'] = ({ access }) =>
  access.read(async (client) => ({ items: await client.settings(), next: null }));

// biome-ignore format: two lines a route read better than seven
export const RECRAWL_ROUTES: Readonly<Record<string, Route>> = {
  'GET /settings': { id: 'listSettings', summary: 'List the settings in force, without their secrets',
    reply: object({ items: arrayOf(SETTING), next: orNull(text) }), answer: settings },
  'POST /recrawl': { id: 'recrawl', summary: 'Ask again for all pages, those that failed, or those that are due',
    body: { ...object({}, { all: flag, failed: flag }), additionalProperties: false },
    reply: object({ pages: oneOf(['all', 'failed', 'due']) }), answer: recrawl },
  'GET /schedule': { id: 'getSchedule', summary: 'Show when all pages are asked for again',
    reply: SCHEDULE, answer: getSchedule },
  'PUT /schedule': { id: 'setSchedule', summary: 'Ask again for all pages at an interval, or with null never',
    body: { ...object({ every: orNull(text) }, { nextAt: orNull(time) }), additionalProperties: false },
    reply: SCHEDULE, answer: setSchedule },
  'GET /news': { id: 'listNews', summary: 'List and count the changes, and the URLs that could not be checked',
    query: ['since', 'change', 'site', 'sort', 'format', 'cursor', 'limit'], reply: NEWS, answer: news,
    csv: { name: 'changes', columns: NEWS_COLUMNS, rows: newsRows } },
  'GET /page/change': { id: 'getChange', summary: "Give how a page's main text has changed",
    query: ['url', 'since'], reply: object({ url: text, diff: orNull(text) }), answer: pageChange },
};
