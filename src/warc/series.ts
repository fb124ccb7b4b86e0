// A disk's numbered WARC files, and what lies in them past the mark that its store has committed.
import type { Files } from '../ports/files.js';
import { FileWindow } from './file-window.js';

/** The open file and its committed length. At length 0 the file does not exist yet. */
export type WarcMark = Readonly<{ serial: number; length: number }>;

export type Span = Readonly<{ file: string; start: number; end: number }>;

/** The size that the WARC standard suggests. A file ends with the exchange that takes it past this. */
export const DEFAULT_ROLL_BYTES = 1_000_000_000;

const SUFFIX = '.warc.gz';

export const isWarcName = (name: string): boolean => /^[\w-]+-\d+\.warc\.gz$/.test(name);

export function fileName(prefix: string, serial: number): string {
  return `${prefix}-${String(serial).padStart(5, '0')}${SUFFIX}`;
}

function serialOf(prefix: string, name: string): number | undefined {
  const digits = name.slice(prefix.length + 1, -SUFFIX.length);
  return /^\d+$/.test(digits) && fileName(prefix, Number(digits)) === name ? Number(digits) : undefined;
}

/** The start of a file that comes after the mark's, and after every one that there is. */
export async function markPastAll(files: Files, prefix: string, mark: WarcMark | undefined): Promise<WarcMark> {
  let serial = mark ? mark.serial + Math.sign(mark.length) : 0;
  for (const name of await files.list()) serial = Math.max(serial, (serialOf(prefix, name) ?? -1) + 1);
  return { serial, length: 0 };
}

/** All that lies past the mark. A span that starts at 0 is a whole file, which may be empty. */
export async function tailOf(files: Files, prefix: string, mark: WarcMark | undefined): Promise<Span[]> {
  const { serial = 0, length = 0 } = mark ?? {};
  const tail: Span[] = [];
  for (const file of await files.list()) {
    const own = serialOf(prefix, file);
    if (own === undefined || own < serial) continue;
    const [start, end] = [own === serial ? length : 0, (await files.size(file)) ?? 0];
    if (start === 0 || end > start) tail.push({ file, start, end });
  }
  return tail;
}

/** How many of the mark's bytes its file lacks. */
export async function shortfallOf(files: Files, prefix: string, mark: WarcMark | undefined): Promise<number> {
  return mark ? Math.max(0, mark.length - ((await files.size(fileName(prefix, mark.serial))) ?? 0)) : 0;
}

/** Copies the span to a file beside its own, which no reader takes for a WARC file. */
export async function setAside(files: Files, { file, start, end }: Span): Promise<void> {
  const taken = new Set(await files.list());
  let name = `${file}.${start}.aside`;
  for (let copy = 2; taken.has(name); copy++) name = `${file}.${start}-${copy}.aside`;
  try {
    for await (const bytes of new FileWindow(files, file, end).stream(start)) await files.append(name, [bytes]);
  } catch (error) {
    // On a full disk, each new try would leave another part.
    await files.remove(name);
    throw error;
  }
}

/** The span must reach the end of its file. An empty file is not valid gzip, so it goes. */
export function cutOff(files: Files, { file, start }: Span): Promise<void> {
  return start === 0 ? files.remove(file) : files.truncate(file, start);
}
