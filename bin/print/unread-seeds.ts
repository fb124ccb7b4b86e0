// A crawl that stopped while it read its seed files reads them again when it resumes; seeds it has are skipped.
import { realpathSync, statSync } from 'node:fs';
import { unreadSeedFiles } from '../../cluster/directory/unread-seeds.js';
import { orUndefined } from '../../src/base/errors.js';
import type { Suggest } from '../terminal/command.js';
import type { Output } from '../terminal/output.js';

const A_PIPE = '-';

/** A name that means the same file to a later process, wherever it starts. `/dev/stdin` does not. */
export function lastingName(path: string): string {
  return orUndefined(() => (path !== A_PIPE && statSync(path).isFile() ? realpathSync(path) : A_PIPE)) ?? A_PIPE;
}

export function filesToReadAgain(dir: string, suggest: Suggest, err: Output): string[] {
  return unreadSeedFiles(dir).filter((path) => {
    if (lastingName(path) !== A_PIPE) return true;
    const source = path === A_PIPE ? 'a pipe' : `${path}, which is gone`;
    const remedy = suggest('add --seeds FILE');
    err.note(`The crawl stopped before it had read all its seeds from ${source}. To give it the rest: ${remedy}`);
    return false;
  });
}
