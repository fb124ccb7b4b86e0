// What a sample keeps beside its crawl, so that it can resume.
import { join } from 'node:path';
import { ShoalError } from '../../../src/base/errors.js';
import { SAMPLE } from '../../directory/layout.js';
import { parseObject, readText, replaceFile } from '../../directory/safe-files.js';
import type { Round } from './rule.js';

const FORMAT = 1;

export type Notes = Readonly<{
  /** The URLs that were asked for by name. */
  must: readonly string[];
  /** The user's --max-pages. The crawl's own is the size of the latest round. */
  maxPages?: number;
  rounds: readonly Round[];
  /** The latest round's best pages. */
  top: readonly string[];
  /** The size of the smaller sample that a later pass has kept. */
  keptSize?: number;
}>;

export const NO_NOTES: Notes = { must: [], rounds: [], top: [] };

export function readNotes(dir: string): Notes | undefined {
  const path = join(dir, SAMPLE);
  const text = readText(path);
  if (text === undefined) return undefined;
  const notes = parseObject<Notes & { format: number }>(text);
  if (notes?.format === FORMAT && [notes.must, notes.rounds, notes.top].every(Array.isArray)) return notes as Notes;
  const message =
    (notes?.format ?? 0) > FORMAT
      ? `${path} was written by a newer shoal. Upgrade to go on with it.`
      : `${path} is damaged. Delete it, and the sample goes on from the pages that it has.`;
  throw new ShoalError('BAD_SAMPLE', 'input', message);
}

/** The caller holds the directory's lock. */
export function writeNotes(dir: string, notes: Notes): Promise<void> {
  return replaceFile(join(dir, SAMPLE), `${JSON.stringify({ ...notes, format: FORMAT })}\n`);
}
