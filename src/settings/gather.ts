// Collects what the user has said in flags, SHOAL_* variables and a configuration file, and checks all of it at once,
// so that nothing wrong is found an hour into a crawl. For each setting the strongest source gives the whole value.
import { dirname } from 'node:path';
import { ShoalError } from '../base/errors.js';
import { badSetting, located } from '../base/refusal.js';
import { seedUrl } from '../seeds/seed-url.js';
import { didYouMean } from '../text/nearest.js';
import { type ConfigPicks, configPicks, type PickEntry } from './config-picks.js';
import type { Given } from './settings.js';
import { pathFrom, type Statement, valueFrom } from './statement.js';
import { SETTINGS, settingNamed, variableOf } from './table.js';

export type Sources = Readonly<{
  flags: Readonly<Record<string, string | boolean | readonly string[]>>;
  env: NodeJS.ProcessEnv;
  configPath?: string;
  /** What leads a flag's name in a refusal. */
  dashes?: '--' | '';
}>;
export type Gathered = { given: Given; seeds: string[]; dir?: string; picks?: ConfigPicks; warnings: string[] };

type Collected = Omit<Gathered, 'given'> & { statements: Statement[]; faults: ShoalError[] };

const NAMES = SETTINGS.map((setting) => setting.name);
const OTHER_KEYS = ['seeds', 'dir', 'each', 'fields'];

export async function gatherSettings({ flags, env, configPath, dashes = '--' }: Sources): Promise<Gathered> {
  const found: Collected = { statements: [], seeds: [], warnings: [], faults: [] };
  if (configPath !== undefined) await fromConfig(configPath, found);
  fromVariables(env, found);
  fromFlags(flags, dashes, found);

  const given: Record<string, unknown> = {};
  const strongest = new Map(found.statements.map((statement) => [statement.setting.name, statement]));
  for (const [name, statement] of strongest) {
    try {
      given[name] = await valueFrom(statement);
    } catch (error) {
      note(found, located(statement.where, error));
    }
    // To lift a ceiling that a crawl always has, or to drop the delay, is not what `none` does.
    const standing = /\(default: (\d[^;)]*)/.exec(statement.setting.help)?.[1];
    if (given[name] === null && standing !== undefined) {
      found.warnings.push(`${statement.where}: none brings back the default (${standing}). Give a value to change it.`);
    }
  }
  const [first, ...more] = found.faults;
  if (first === undefined)
    return { given, seeds: found.seeds, dir: found.dir, picks: found.picks, warnings: found.warnings };
  throw more.length === 0 ? first : badSetting(listed(found.faults));
}

function listed(faults: readonly ShoalError[]): string {
  const lines = faults.slice(0, 10).map((fault) => fault.message);
  return [...lines, ...(faults.length > lines.length ? [`And ${faults.length - lines.length} more.`] : [])].join('\n');
}

function note(found: Collected, error: unknown): void {
  if (!(error instanceof ShoalError)) throw error;
  found.faults.push(error);
}

function fromFlags(flags: Sources['flags'], dashes: string, found: Collected): void {
  for (const [name, value] of Object.entries(flags)) {
    const setting = settingNamed(name);
    const where = dashes + name;
    if (setting === undefined) {
      note(found, badSetting(`${where} is no setting.${didYouMean(name, NAMES, dashes) || ' See --help.'}`));
    } else if (value === true && setting.value !== undefined) {
      note(found, badSetting(`${where} needs a value. Write ${where} ${setting.value}.`));
    } else {
      const texts = value === false && setting.value !== undefined ? ['none'] : [value].flat().map(String);
      found.statements.push({ setting, where, texts: setting.repeatable ? texts : texts.slice(-1) });
    }
  }
}

function fromVariables(env: NodeJS.ProcessEnv, found: Collected): void {
  const variables = NAMES.map(variableOf);
  for (const [where, text] of Object.entries(env)) {
    // An empty variable counts as unset: that is how CI systems and Compose files pass on one that is missing.
    if (!where.startsWith('SHOAL_') || text === undefined || text.trim() === '') continue;
    const setting = SETTINGS[variables.indexOf(where)];
    if (setting !== undefined) {
      const lines = text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
      found.statements.push({ setting, where, texts: lines });
    } else if (where === 'SHOAL_DIR') {
      found.dir = text;
    } else {
      const stems = variables.map((variable) => variable.slice('SHOAL_'.length));
      const hint = didYouMean(where.slice('SHOAL_'.length), stems, 'SHOAL_');
      if (hint !== '') found.warnings.push(`${where} is no setting, and was ignored.${hint}`);
    }
  }
}

async function fromConfig(path: string, found: Collected): Promise<void> {
  const { readConfigFile } = await import('./config-file.js'); // The YAML parser is slow to load.
  const folder = dirname(path);
  const seen = new Set<string>();
  const picks: { each?: PickEntry; fields?: PickEntry } = {};
  for (const { key, texts, pairs, where: place } of await readConfigFile(path)) {
    const name = flagNameOf(key).replace(/^field$/, 'fields');
    const setting = settingNamed(name);
    const where = `${place}: ${name}`;
    if (setting === undefined && !OTHER_KEYS.includes(name)) {
      // Where a space is missing after the colon, the key takes in the value, which may be secret.
      const [word = ''] = key.split(/[:=]/);
      const hint = word === key ? didYouMean(name, [...NAMES, ...OTHER_KEYS]) : ' Put ": " after the key.';
      note(found, badSetting(`${place}: "${word}" is no setting.${hint || ' See shoal crawl --help.'}`));
    } else if (seen.has(name)) {
      note(found, badSetting(`${where} is given twice. Keep one.`));
    } else if (name === 'each' || name === 'fields') {
      picks[name] = { texts: name === 'each' ? texts : linesOf(texts), where };
    } else if (pairs && setting?.kind !== 'header') {
      note(found, badSetting(`${where} takes no "name: value" pairs. Put a value that has ": " in it in quotes.`));
    } else if (setting !== undefined) {
      const lines = setting.repeatable ? linesOf(texts) : texts.map((text) => text.replace(/\n+$/, ''));
      found.statements.push({ setting, where, folder, texts: lines });
    } else if (name === 'seeds') {
      for (const text of linesOf(texts)) addSeed(text, where, found);
    } else if (texts.length > 1) {
      note(found, badSetting(`${where} takes one value, not a list.`));
    } else if (texts[0]) {
      found.dir = pathFrom(folder, texts[0]);
    }
    seen.add(name);
  }
  if (!picks.each && !picks.fields) return;
  try {
    found.picks = await configPicks(picks.each, picks.fields);
  } catch (error) {
    note(found, error);
  }
}

const linesOf = (texts: readonly string[]): string[] => texts.flatMap((text) => text.split('\n')).filter(Boolean);

function addSeed(text: string, where: string, found: Collected): void {
  try {
    found.seeds.push(seedUrl(text));
  } catch (error) {
    note(found, located(where, error));
  }
}

function flagNameOf(key: string): string {
  const words = key.replace(/^--/, '').replace(/([a-z])([A-Z])/g, '$1-$2');
  return words.replace(/[_ ]/g, '-').toLowerCase();
}
