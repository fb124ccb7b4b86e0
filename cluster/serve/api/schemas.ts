// The JSON of the API, as JSON Schema. Objects are open: a later version may add fields.
import { OUTCOMES } from '../../../src/base/outcome.js';
import { type FieldType, fieldsIn, type View } from '../../../src/base/page-row.js';
import { VERDICTS } from '../../answers/check/verdict.js';
import { API_SETTINGS, MAX_VALUES } from './crawl-order.js';

type Schema = Readonly<Record<string, unknown>>;
export type Fields = Readonly<Record<string, Schema>>;

export const text = { type: 'string' };
export const flag = { type: 'boolean' };
export const count = { type: 'integer', minimum: 0 };
const number = { type: 'number' };
export const time = { type: 'string', format: 'date-time' };
export const orNull = (schema: Schema): Schema => ({ ...schema, type: [schema.type, 'null'] });
export const oneOf = (values: readonly string[]): Schema => ({ type: 'string', enum: values });
export const mapOf = (value: Schema): Schema => ({ type: 'object', additionalProperties: value });
export const arrayOf = (items: Schema): Schema => ({ type: 'array', items });
const all = (names: string, schema: Schema): Fields =>
  Object.fromEntries(names.split(' ').map((name) => [name, schema]));
export const object = (required: Fields, optional: Fields = {}): Schema => ({
  type: 'object',
  required: Object.keys(required),
  properties: { ...required, ...optional },
});

export const ref = (name: string): Schema => ({ $ref: `#/components/schemas/${name}` });

export function listOf(name: string, more: Fields = {}): Schema {
  const missingShards = { ...arrayOf(text), description: 'Shards whose part this answer lacks.' };
  return object({ items: arrayOf(ref(name)), next: orNull(text), ...more }, { missingShards });
}

const FIELD_SCHEMAS: Record<FieldType, Schema> = {
  text,
  outcome: oneOf(OUTCOMES),
  integer: count,
  number,
  boolean: flag,
  time,
  timings: mapOf(number),
  json: {},
  headers: mapOf(text),
};

/** A `json` field can hold anything or be left out, so an open object says all that there is to say of it. */
function pageFields(view: View): Fields {
  const typed = fieldsIn(view).filter(([, { type }]) => type !== 'json');
  return Object.fromEntries(
    typed.map(([name, { type, required }]) => [name, required ? FIELD_SCHEMAS[type] : orNull(FIELD_SCHEMAS[type])]),
  );
}

const shard = object({
  ...all('id state', text),
  ...all('address heldBy', orNull(text)),
  stall: orNull(object(all('on code reason', text))),
  ...all('pid freeBytes uptimeMs', orNull(count)),
  ...all('ranges fetched queued outbox memoryBytes diskBytes restarts', count),
  keepsRestarting: flag,
  rate: number,
});

const plain = ['string', 'number', 'boolean', 'null'];
const settings = Object.fromEntries(
  API_SETTINGS.map(({ name, help, repeatable }) => [
    name,
    {
      description: help,
      ...(repeatable ? { type: [...plain, 'array'], items: text, maxItems: MAX_VALUES } : { type: plain }),
    },
  ]),
);

export const MAX_NAME_CHARS = 100;
const crawlName = { ...text, minLength: 1, maxLength: MAX_NAME_CHARS };
const refOrNull = (name: string): Schema => ({ anyOf: [ref(name), { type: 'null' }] });

export const SCHEMAS: Fields = {
  Problem: object({ ...all('type title code detail', text), status: count }),
  Settings: { ...object({}, settings), additionalProperties: false },
  CrawlOrder: {
    ...object({}, { urls: arrayOf(text), settings: ref('Settings'), ...settings }),
    additionalProperties: false,
  },
  NewCrawl: {
    ...object({}, { name: crawlName, urls: arrayOf(text), settings: ref('Settings'), ...settings }),
    additionalProperties: false,
  },
  CrawlName: { ...object({ name: crawlName }), additionalProperties: false },
  CrawlId: object({ id: text }),
  Crawl: object({
    id: orNull(text),
    name: text,
    createdAt: orNull(time),
    status: refOrNull('Status'),
    problem: { ...refOrNull('Problem'), description: 'Why there is no status.' },
  }),
  Crawls: listOf('Crawl', {
    own: { ...ref('Crawl'), description: "The directory's own crawl, whose routes have no prefix." },
    maxRunning: count,
    canCreate: flag,
  }),
  Added: object({ added: count, settings: arrayOf(text) }),
  Paused: object({ paused: flag }),
  Health: object({ status: oneOf(['ok']) }),
  Status: object(
    {
      state: oneOf(['running', 'paused', 'finished', 'stopped']),
      stopReason: orNull(text),
      ...all('epoch fetched queued failed bytes pages seeds seedsFetched movingRanges unrecorded', count),
      ...all('byOutcome byStatus openRequests rechecks', mapOf(count)),
      rate: number,
      firstSeeds: arrayOf(text),
      shards: arrayOf(shard),
    },
    {
      pending: { ...oneOf(['starting', 'waiting']), description: 'It counts as running, and has yet to begin.' },
      place: { ...count, description: 'Among the crawls that are waiting: 1 is the next to start.' },
      maxRunning: count,
      stopLimit: { ...text, description: 'The value of the setting that stopReason names.' },
      stopDetail: text,
      recrawlStartedAtMs: count,
      uploads: object(all('files bytes', count), { fault: text }),
    },
  ),
  Ranges: object({ epoch: count, ranges: arrayOf(object({ holder: text, target: text, moving: flag })) }),
  Page: object(pageFields('list')),
  WholePage: object({
    ...pageFields('show'),
    history: arrayOf(object({ at: time, ...all('status offset length', count), ...all('digest file url', text) })),
  }),
  Link: object({ ...all('from to kind text rel', text), invalid: flag }),
  Text: object({ url: text, at: time, text }),
  Host: object({
    ...all('host state condition', text),
    ...all('reason addressRange waitsFor action blockedBy', orNull(text)),
    ...all('nextAt since', orNull(time)),
    waitedMs: orNull(count),
    ...all('pages queued disturbed', count),
    responseMs: orNull(number),
    timeoutMs: number,
    faults: mapOf(count),
  }),
  Result: object({
    ...all('url title snippet', text),
    score: number,
    highlights: arrayOf(object(all('start end', count))),
  }),
  Change: object(
    { url: text, change: oneOf(['added', 'changed', 'moved', 'gone']), at: time, id: text },
    { to: text, previousAt: time, diff: text },
  ),
  Finding: object({
    ...all('url outcome', text),
    verdict: oneOf(VERDICTS),
    status: orNull(count),
    ...all('reason reasonCode finalUrl', orNull(text)),
    from: arrayOf(object(all('url text', text))),
    fromCount: count,
  }),
  Report: object({
    createdAt: time,
    state: text,
    seeds: arrayOf(text),
    ...all('diskBytes receivedBytes htmlPages', count),
    ...all('sizes shares domains', { type: 'object' }),
    slowest: arrayOf(object({ url: text, responseMs: number })),
    largest: arrayOf(object({ url: text, bytes: count })),
    issues: arrayOf(
      object({
        ...all('kind title fix', text),
        severity: oneOf(['error', 'warning', 'notice']),
        count,
        examples: arrayOf(object(all('url detail', text))),
      }),
    ),
  }),
  Policy: object({ host: text, policy: oneOf(['crawl', 'read', 'block', 'default']) }),
};
