// Hooks that are functions of the caller's program cannot be stored, so the `plugin` setting holds a mark in their place.
// Invariant: a crawl with the mark does not run without such hooks, which may be all that keeps it from some URLs.
import { randomUUID } from 'node:crypto';
import { badSetting } from '../base/refusal.js';

const MARK = "// A program's hooks: ";

/** New for each run: what a closure will answer cannot be compared, so known URLs are judged again. */
export const newProgramMark = (): string => MARK + randomUUID();

export const isProgramMark = (source: unknown): boolean => typeof source === 'string' && source.startsWith(MARK);

export const hooksAreMissing = (): Error =>
  badSetting(
    'This crawl was run with hooks that are functions of a program. Give them to crawl() again, ' +
      'or go on without them: shoal add --plugin none, or plugin: null in a program.',
  );
