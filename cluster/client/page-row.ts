// A shard's `Page` message as the rows that src/base/page-row.ts describes.
import type { Page } from '../../proto/generated/shoal/v1/reader.js';
import { type Fields, fieldsIn, type PageJson, type PageRow, type View } from '../../src/base/page-row.js';
import { isoTime } from '../../src/base/units.js';
import { responsesOf } from '../../src/net/render/copies.js';

type Suffixed<Name extends string, Type> = Type extends 'time'
  ? `${Name}Ms`
  : Type extends 'json'
    ? `${Name}Json`
    : Name;
/** Reading the message by these keys is what makes the compiler refuse a column that the proto lacks. */
type MessageKey = {
  [Name in keyof Fields]: Fields[Name] extends { derived: true } ? never : Suffixed<Name, Fields[Name]['type']>;
}[keyof Fields];

function reader<Row>(view: View, time: (ms: number) => unknown, unknown?: null): (page: Page) => Row {
  const stored = fieldsIn(view).filter(([, { derived }]) => !derived);
  const columns = stored.map(([name, { type }]) => {
    const suffix = type === 'time' ? 'Ms' : type === 'json' ? 'Json' : '';
    return { name, type, key: (name + suffix) as MessageKey };
  });
  return (page) => {
    const row: Record<string, unknown> = {};
    for (const { name, type, key } of columns) {
      const value = page[key];
      // `null` is a JSON value like any other, so a `json` field that is unknown is left out.
      if (type === 'json') row[name] = value === undefined ? undefined : JSON.parse(value as string);
      else row[name] = value === undefined ? unknown : type === 'time' ? time(value as number) : value;
    }
    return row as Row;
  };
}

export const pageJson = reader<PageJson<'list'>>('list', isoTime, null);
export const libraryRow = reader<PageRow<'library', Date>>('library', (ms) => new Date(ms));
const shownJson = reader<PageJson<'show'>>('show', isoTime, null);

export function wholePageJson(page: Page) {
  const history = responsesOf(page).map(({ atMs, status, digest, file, offset, length, url }) => {
    return { at: isoTime(atMs), status, digest, file, offset, length, url: url ?? page.url };
  });
  return { ...shownJson(page), history };
}
