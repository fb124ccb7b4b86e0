// The flags with which `cat` and `export` pick values out of pages. The configuration file may hold them too.
import type { Picks } from '../../cluster/answers/export/plan.js';
import { type Flag, type Flags, listOf, parsedOf, textOf, usageError } from '../terminal/command.js';
import { parsedListOf } from './format-flags.js';
import { configOf } from './target.js';

export const PICK_FLAGS: readonly Flag[] = [
  { name: 'each', value: 'CSS|JSONPATH', help: 'Give a row for each match, and read the fields within it' },
  {
    name: 'field',
    value: 'NAME=CSS',
    repeatable: true,
    help: 'Add a column: CSS, CSS@attr, $.path, ld:Type.key or header:name; NAME[]= lists all matches',
  },
];

export const NO_PICKS: Picks = { fields: [] };

/** Each of the two flags replaces its key in the file. With `needsPages` a file that has `each` is not used. */
export async function picksOf(flags: Flags, needsPages = false): Promise<Picks> {
  const config = (await configOf(flags))?.picks;
  const kept = needsPages && config?.each !== undefined ? undefined : config;
  const typedEach = textOf(flags, 'each') ?? kept?.each;
  const typed = 'field' in flags ? listOf(flags, 'field') : (kept?.fields ?? []);
  if (typedEach === undefined && typed.length === 0) return NO_PICKS;

  const { compileEach, compileField } = await import('../../src/content/dom/picker.js');
  const each = parsedOf(typedEach === undefined ? {} : { each: typedEach }, 'each', compileEach);
  const field = typed.length > 0 ? typed : [each?.kind === 'css' ? 'value=:scope' : 'value=$'];
  const fields = parsedListOf({ field }, 'field', (text) => compileField(text, each)).map(({ origin, ...rest }) => ({
    ...rest,
    header: origin.kind === 'header' ? origin.header : undefined,
    readsJson: origin.kind === 'json',
  }));
  const picks = { each: typedEach, fields };
  refuseNames(picks, ['url']);
  return picks;
}

/** SQL engines tell no capitals apart in a column's name. */
export function refuseNames({ fields }: Picks, columns: readonly string[]): void {
  const taken = new Set(columns.map((name) => name.toLowerCase()));
  for (const { name } of fields) {
    if (taken.has(name.toLowerCase()))
      throw usageError(`--field: There is a column "${name}" already. Choose another name.`);
    taken.add(name.toLowerCase());
  }
}
