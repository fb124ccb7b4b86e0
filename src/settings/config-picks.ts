// The keys `each` and `fields` of a configuration file. They are no settings of the crawl: `export` and `cat` read them.
import { badSetting, located } from '../base/refusal.js';

/** As for the flags. */
export type ConfigPicks = Readonly<{ each?: string; fields: readonly string[] }>;
export type PickEntry = Readonly<{ texts: readonly string[]; where: string }>;

/** Checked even for a crawl, so that a slip is not found only after it. */
export async function configPicks(each?: PickEntry, fields?: PickEntry): Promise<ConfigPicks> {
  const { compileEach, compileField } = await import('../content/dom/picker.js');
  if (each && each.texts.length !== 1) throw badSetting(`${each.where} takes one selector. ${QUOTE_IT}`);
  const typedEach = each?.texts[0]?.trim();
  const compiled = checked(each, () => (typedEach === undefined ? undefined : compileEach(typedEach)));
  const typed = (fields?.texts ?? []).map((text) => text.replace(/^([^=:]+): /, '$1=').trim());
  for (const text of typed) {
    if (/^[^=]+=$/.test(text))
      throw badSetting(`${fields?.where}: "${text.slice(0, -1)}" has no selector. ${QUOTE_IT}`);
    checked(fields, () => compileField(text, compiled));
  }
  return { each: typedEach, fields: typed };
}

const QUOTE_IT = 'Put one that starts with # in single quotes, or YAML takes it for a comment.';

function checked<Result>(entry: PickEntry | undefined, compile: () => Result): Result {
  try {
    return compile();
  } catch (error) {
    throw located(entry?.where ?? '', error);
  }
}
