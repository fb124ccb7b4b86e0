// A stored copy's rows, for the job that reads pages again. No page can make the job fail.
import type { StoredPage } from '../../proto/generated/shoal/v1/tables.js';
import { jsonIn } from '../../src/content/dom/json-document.js';
import type { Picker } from '../../src/content/dom/picker.js';
import { type Document, MAX_ROWS, pickRows } from '../../src/content/dom/rows.js';
import type { Files } from '../../src/ports/files.js';
import { formatCount } from '../../src/text/display.js';
import { headersOf } from './bodies.js';

const NO_JSON = 'It is not valid JSON, or was cut short. See it with shoal cat.';
const TOO_DEEP = 'Its JSON is nested too deeply to be read. Give a path to plain values, without "..".';
const CUT = `Some matches are left out: a page gives up to ${formatCount(MAX_ROWS)} rows, and text in proportion to its size. Narrow the selectors.`;

// Writers of JSON recurse, and the asker's stack is smaller than a thread's.
const MAX_DEPTH = 256;

const isDeeper = (value: unknown, depth: number): boolean =>
  typeof value === 'object' &&
  value !== null &&
  (depth === 0 || Object.values(value).some((inner) => isDeeper(inner, depth - 1)));

/** `fault` is a sentence that says why some are missing. */
export function pick(
  picker: Picker,
  { url, type, charset }: StoredPage,
  body: Buffer,
  parts: Pick<Document, 'tree' | 'headers'>,
): Readonly<{ rows: unknown[][]; fault?: string }> {
  const { each, fields } = picker;
  const readsJson = each ? each.kind === 'json' : fields.some(({ origin }) => origin.kind === 'json');
  const json = readsJson ? jsonIn(body, charset) : undefined;
  const isBroken = readsJson && json === undefined && /json$/.test(type ?? '') && body.length > 0;
  if (!parts.tree && !parts.headers && json === undefined) return { rows: [], fault: isBroken ? NO_JSON : undefined };
  try {
    const { rows, isCut } = pickRows(picker, { ...parts, url, json, bytes: body.length });
    if (isDeeper(rows, MAX_DEPTH)) return { rows: [], fault: TOO_DEEP };
    return { rows, fault: isCut ? CUT : isBroken ? NO_JSON : undefined };
  } catch (error) {
    if (error instanceof RangeError || /RecursionLimit/.test((error as Error).name))
      return { rows: [], fault: TOO_DEEP };
    throw error;
  }
}

/** Only those that the fields name, joined as in the column `headers`. `own` are those of the copy that was read. */
export async function headersFor(
  { fields }: Picker,
  files: Files,
  { url, response }: StoredPage,
  own: readonly string[],
) {
  const names = fields.flatMap(({ origin }) => (origin.kind === 'header' ? [origin.header] : []));
  if (names.length === 0) return undefined;
  const head = response ? await headersOf(files, { url, history: [response] }) : { headers: own };
  const all = 'headers' in head ? head.headers : [];
  const headers: Record<string, string> = Object.create(null);
  for (const name of names) {
    const values = all.filter((_, at) => at % 2 === 1 && all[at - 1]?.toLowerCase() === name);
    if (values.length > 0) headers[name] = values.join(name === 'set-cookie' ? '\n' : ', ');
  }
  return headers;
}
