// A program's options, checked by the same code as flags.
import type { SeedBatch } from '../../proto/generated/shoal/v1/catalog.js';
import { messageOf, ShoalError } from '../../src/base/errors.js';
import { OUTCOMES } from '../../src/base/outcome.js';
import { badSetting } from '../../src/base/refusal.js';
import type { Plugin } from '../../src/plugins/hooks.js';
import { checkedHooks } from '../../src/plugins/import-hooks.js';
import { inBatches } from '../../src/seeds/batches.js';
import { seedUrl } from '../../src/seeds/seed-url.js';
import { gatherSettings } from '../../src/settings/gather.js';
import type { Given } from '../../src/settings/settings.js';
import { SETTINGS, type Setting } from '../../src/settings/table.js';
import { didYouMean } from '../../src/text/nearest.js';
import type { CrawlOptions, ReadOptions, Settings } from './types.js';

const camelCase = (flag: string): string => flag.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
const BY_OPTION = new Map(SETTINGS.map((setting) => [camelCase(setting.name), setting]));

/** `others` are the caller's own options, for the hint after a misspelt one. */
export async function givenOf(settings: Settings, others: readonly string[] = []): Promise<Given> {
  const flags: Record<string, string[]> = {};
  for (const [option, value] of Object.entries(settings)) {
    const setting = BY_OPTION.get(option);
    if (!setting) throw badSetting(`${option} is no option.${didYouMean(option, [...BY_OPTION.keys(), ...others])}`);
    if (value === undefined) continue;
    if (Array.isArray(value) && !setting.repeatable) throw badSetting(`${option} takes one value, not a list.`);
    flags[setting.name] = [value].flat().map((item) => typed(option, setting, item));
  }
  try {
    return (await gatherSettings({ flags, env: {} })).given;
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
    throw badSetting(error.message.replace(/^--([a-z-]+)/gm, (_, flag: string) => camelCase(flag)));
  }
}

/** Hooks are given by name, or together as `plugin`. */
export function splitHooks(options: CrawlOptions): { hooks?: Plugin; settings: Settings } {
  const { plugin, admit, priority, extract, ...settings } = options;
  const named = Object.entries({ admit, priority, extract }).filter(([, hook]) => hook !== undefined);
  const isWhole = typeof plugin === 'object' && plugin !== null;
  if (!isWhole && named.length === 0) return { settings: { ...settings, plugin } };
  if (typeof plugin === 'string') throw badSetting(`Give either a plugin's file or ${named[0]?.[0]}, not both.`);
  try {
    return { hooks: checkedHooks({ ...plugin, ...Object.fromEntries(named) }), settings };
  } catch (error) {
    throw badSetting(messageOf(error));
  }
}

/** The value as it would be typed. */
function typed(option: string, { kind }: Setting, value: unknown): string {
  if (value === null) return 'none';
  if (typeof value === 'string' || (typeof value === 'boolean' && kind === 'switch')) return String(value);
  if (typeof value === 'number' && kind === 'duration') return `${value}ms`;
  if (typeof value === 'number' && kind === 'size') return `${value}B`;
  if (typeof value === 'number' && kind === 'count') return String(value);
  throw badSetting(`${option} cannot be of type ${typeof value}. Give what its flag takes; for a file, its path.`);
}

export function seedBatchesOf(seeds: string | readonly string[]): SeedBatch[] {
  const texts: unknown[] = [seeds].flat();
  if (!texts.every((text) => typeof text === 'string'))
    throw new ShoalError('BAD_SEED', 'input', 'Give the seeds as a string or an array of strings.');
  return inBatches([...new Set(texts.map(seedUrl))], true);
}

export function outcomesOf({ outcomes = ['FETCHED'] }: ReadOptions): string[] {
  if (Array.isArray(outcomes) && outcomes.length > 0 && outcomes.every((outcome) => OUTCOMES.includes(outcome)))
    return [...outcomes];
  throw new ShoalError('BAD_FILTER', 'input', `outcomes must list one or more of: ${OUTCOMES.join(', ')}.`);
}
