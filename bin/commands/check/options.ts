// The flags of `check` that say what counts as a fault. All are read before the first request.
import { compileIgnore, type Ignores, readIgnoreFile } from '../../../cluster/answers/check/ignore-list.js';
import { VERDICTS } from '../../../cluster/answers/check/verdict.js';
import { chosen } from '../../options/format-flags.js';
import { type Call, listOf, textOf, usageError } from '../../terminal/command.js';
import { FORMATS, type Format } from './formats.js';

export type Options = Readonly<{
  format: Format;
  failOn: readonly string[];
  ignores: Ignores;
  accepts: (status: number) => boolean;
}>;

export async function readOptions({ flags, json }: Call): Promise<Options> {
  const words = (name: string): string[] =>
    listOf(flags, name).flatMap((list) => list.toLowerCase().match(/[^\s,]+/g) ?? []);
  const format = chosen('format', textOf(flags, 'format') ?? (json ? 'json' : 'text'), Object.keys(FORMATS));
  if (json && format !== 'json') throw usageError(`--json and --format ${format} each name a format. Keep one.`);
  const failOn = words('fail-on').map((word) => chosen('fail-on', word, [...VERDICTS, 'none']));
  const ranges = words('accept').map(statusRange);
  const ignores = listOf(flags, 'ignore').map(compileIgnore);
  const fromFiles = await Promise.all(listOf(flags, 'ignore-file').map(readIgnoreFile));
  const patterns = ignores.concat(...fromFiles);
  return {
    format: FORMATS[format] as Format,
    failOn: failOn.length > 0 ? failOn : ['broken'],
    ignores: (url) => patterns.some((matches) => matches(url)),
    accepts: (status) => ranges.some(([least, most]) => status >= least && status <= most),
  };
}

function statusRange(word: string): [least: number, most: number] {
  const [, least, most = least] = /^([1-9](?:\d\d|xx))(?:-([1-9]\d\d))?$/.exec(word) ?? [];
  const range: [number, number] = [Number(least?.replace('xx', '00')), Number(most?.replace('xx', '99'))];
  if (range[0] <= range[1]) return range;
  throw usageError(`--accept: "${word}" is no status. Write it like 403, 5xx or 500-504.`);
}
