import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { badSetting } from '../base/refusal.js';
import { readTextFile } from '../text/text-file.js';
import { choicesOf, KINDS, type Kind } from './kinds.js';
import type { Setting } from './table.js';

/** One source's word on one setting. `where` leads a refusal; paths start from `folder`. */
export type Statement = Readonly<{ setting: Setting; texts: readonly string[]; where: string; folder?: string }>;

/** No shell has seen a path in a file, so its `~` is still there. */
export function pathFrom(folder: string, path: string): string {
  const expanded = path.replace(/^~(?=\/|$)/, () => homedir());
  return resolve(folder, expanded);
}

export async function valueFrom({ setting, texts, folder }: Statement): Promise<unknown> {
  const kind: Kind = KINDS[setting.kind];
  const items = kind.commas ? texts.flatMap((text) => text.split(/[\s,]+/)).filter(Boolean) : texts;
  if (texts.length > 0 && items.length === 0) throw badSetting('The list is empty. Give values, or none to clear it.');
  const isNone = (text: string): boolean => /^none$/i.test(text.trim()) && !choicesOf(setting).includes('none');
  if (setting.repeatable) {
    const kept = items.slice(items.findLastIndex(isNone) + 1);
    return kept.length === 0 ? null : [...new Set(kept.map((text) => kind.parse(text, setting)))];
  }
  const [text, ...more] = items;
  if (more.length > 0) throw badSetting('This takes one value on one line. Keep one.');
  if (text === undefined) return null;
  if (isNone(text)) return setting.none ?? null;
  if (kind.read) return kind.read(pathFrom(folder ?? '.', text), `The file ${text}`);
  if (kind.maxFileBytes === undefined) return kind.parse(text, setting);
  // Cookies themselves are often typed where their file belongs.
  const label = setting.kind === 'cookies' && text.includes('=') ? 'The file' : `The file ${text}`;
  return kind.parse(await readTextFile(pathFrom(folder ?? '.', text), label, kind.maxFileBytes), setting);
}
