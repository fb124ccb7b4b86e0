// Counts, durations, sizes and times, as people type them. What could mean two things is refused, not guessed.
import { orUndefined, ShoalError } from './errors.js';

type Unit = readonly [symbol: string, factor: number, words?: RegExp];

const DURATION_UNITS: readonly Unit[] = [
  ['w', 604_800_000, /^weeks?$/],
  ['d', 86_400_000, /^days?$/],
  ['h', 3_600_000, /^(hr|hour)s?$/],
  ['m', 60_000, /^min(ute)?s?$/],
  ['s', 1000, /^sec(ond)?s?$/],
  ['ms', 1, /^(msec|millisecond)s?$/],
];

const SIZE_UNITS: readonly Unit[] = [
  ['TiB', 2 ** 40],
  ['TB', 1e12, /^t$/],
  ['GiB', 2 ** 30],
  ['GB', 1e9, /^g$/],
  ['MiB', 2 ** 20],
  ['MB', 1e6, /^m$/],
  ['KiB', 2 ** 10],
  ['kB', 1e3, /^k$/],
  ['B', 1, /^(bytes?)?$/],
];

const AMOUNT = String.raw`(\d+(?:\.\d+)?|\.\d+)\s*`;

function factorOf(units: readonly Unit[], word: string): number {
  return units.find(([symbol, , words]) => symbol.toLowerCase() === word || words?.test(word))?.[1] ?? Number.NaN;
}

/** Thousands may be grouped by commas, underscores or spaces; not by points, since 1.000 also reads as one. */
export function parseCount(text: string): number {
  const typed = text.trim();
  const count = /^\+?(\d+(\.00?)?|[1-9]\d{0,2}([,_'’\s]\d{3})+)$/.test(typed)
    ? Number(typed.replace(/[,_'’\s]/g, ''))
    : Number.NaN;
  if (Number.isSafeInteger(count)) return count;
  throw new ShoalError('BAD_COUNT', 'input', `"${text}" is not a whole number. Write it in digits, such as 5000.`);
}

/** In milliseconds. Parts add up, as in `1h30m`. */
export function parseDuration(text: string): number {
  const typed = text.trim().toLowerCase();
  if (/^0+(\.0+)?$/.test(typed)) return 0;
  if (/^\d*\.?\d+$/.test(typed)) {
    throw new ShoalError('BAD_DURATION', 'input', `"${text}" needs a unit, such as ${typed}s or ${typed}ms.`);
  }
  let ms = 0;
  const rest = typed.replace(new RegExp(`${AMOUNT}([a-z]+)\\s*`, 'gy'), (_, amount: string, word: string) => {
    ms += Number(amount) * factorOf(DURATION_UNITS, word);
    return '';
  });
  if (typed !== '' && rest === '' && Number.isSafeInteger(Math.round(ms))) return Math.round(ms);
  const message = `"${text}" is not a duration. Write it like 0, 250ms, 1.5s, 5m, 1h30m or 7d.`;
  throw new ShoalError('BAD_DURATION', 'input', message);
}

/** In bytes. `kB` is 1,000 and `KiB` is 1,024; case does not matter. */
export function parseSize(text: string): number {
  const [, amount, word = ''] = new RegExp(`^${AMOUNT}([a-z]*)$`).exec(text.trim().toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * factorOf(SIZE_UNITS, word));
  if (Number.isSafeInteger(bytes)) return bytes;
  throw new ShoalError('BAD_SIZE', 'input', `"${text}" is not a size. Write it like 500kB, 10MB, 1.5GB or 1GiB.`);
}

const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|UTC|[+-]\d\d:?\d\d)?)?$/;

/** An ISO 8601 date or time, or a duration before `nowMs`. Without a zone it is UTC, like every time shoal prints. */
export function parseTime(text: string, nowMs: number): number {
  const typed = text.trim().toUpperCase();
  const [, day, clock = '00:00', zone = 'Z'] = ISO_TIME.exec(typed) ?? [];
  const timeMs =
    day === undefined ? nowMs - durationAgo(typed) : Date.parse(`${day}T${clock}${zone.replace('UTC', 'Z')}`);
  // Date.parse rolls 30 February over into March.
  if (new Date(timeMs).toJSON() !== null && (day === undefined || new Date(day).toJSON().startsWith(day))) {
    return timeMs;
  }
  const remedy = 'Write a date (2026-01-31), a time in UTC (2026-01-31T14:00) or a duration ago (2h, 7d).';
  throw new ShoalError('BAD_TIME', 'input', `"${text}" is not a time. ${remedy}`);
}

function durationAgo(typed: string): number {
  return typed === 'NOW' ? 0 : (orUndefined(() => parseDuration(typed.replace(/\s*AGO$/, ''))) ?? Number.NaN);
}

/** Short, for people: milliseconds, tenths of seconds, or the two largest units. */
export function formatDuration(ms: number): string {
  if (ms < 999.5) return exactDuration(Math.max(0, Math.round(ms)));
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))}s`;
  const stepMs = ms < 3_600_000 ? 1000 : ms < 86_400_000 ? 60_000 : 3_600_000;
  return exactDuration(Math.round(ms / stepMs) * stepMs);
}

/** Text that `parseDuration` reads back as the same whole number. */
export function exactDuration(ms: number): string {
  if (ms > 1000 && ms < 60_000) return `${ms / 1000}s`;
  let text = '';
  let leftMs = ms;
  for (const [symbol, factor] of DURATION_UNITS.slice(1)) {
    if (leftMs >= factor) text += `${Math.floor(leftMs / factor)}${symbol}`;
    leftMs %= factor;
  }
  return text || '0';
}

/** Short, for people: three digits and a decimal unit. */
export function formatSize(bytes: number): string {
  const rounded = Number(Math.round(bytes).toPrecision(3));
  const [symbol, factor] = SIZE_UNITS.find(([name, size]) => !name.includes('i') && rounded >= size) ?? ['B', 1];
  return `${rounded / factor}${symbol}`;
}

/** Text that `parseSize` reads back as the same whole number. */
export function exactSize(bytes: number): string {
  const [symbol, factor] = SIZE_UNITS.findLast(([, size]) => bytes % size === 0 && bytes / size < 1000) ??
    SIZE_UNITS.find(([, size]) => bytes % size === 0) ?? ['B', 1];
  return `${bytes / factor}${symbol}`;
}

export const isoTime = (ms: number): string => new Date(ms).toISOString();
