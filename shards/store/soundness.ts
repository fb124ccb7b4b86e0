// The quick checks that a store must pass each time it is opened. `verify` reads every row besides.
import { ShoalError } from '../../src/base/errors.js';
import type { Files } from '../../src/ports/files.js';
import type { Store } from '../../src/ports/store.js';
import { tailOf } from '../../src/warc/series.js';
import type { Meta } from '../model/meta.js';
import type { NotedCommits } from './commit-note.js';
import { firstGapIn } from './commit-numbers.js';

// About ten seconds of a crawl. A plain copy of a running directory takes its files at different moments, and a store
// that lacks only its last commits is still one moment of the crawl.
const MAX_COMMITS_BEHIND = 40;

const REPAIR = 'Stop the crawl and run `shoal verify --repair`, or restore the directory from a copy.';

export function storeDamaged(folder: string, fault: string): ShoalError {
  return new ShoalError('STORE_DAMAGED', 'halted', `The store in ${folder} is damaged: ${fault}. ${REPAIR}`);
}

/** What is known of a store from outside it. */
export type Evidence = Readonly<{ noted?: NotedCommits; hasWarcFiles: boolean }>;

/** Why the store cannot be used. `store` and `meta` are absent where there are none. */
export async function faultIn(store: Store | undefined, meta: Meta | undefined, evidence: Evidence) {
  if (!store || !meta) return evidence.hasWarcFiles || evidence.noted?.stopped ? 'it has lost all its rows' : undefined;
  if (meta.isUnderRepair) return 'its repair was cut short';
  const gap = await firstGapIn(store);
  if (gap !== undefined) return `commit ${gap} of ${meta.commit} is missing`;
  const behind = commitsBehind(meta, evidence);
  const hadStopped = behind > 0 && (evidence.noted?.stopped ?? 0) > (meta.commit ?? 0);
  return hadStopped || behind > MAX_COMMITS_BEHIND ? lacking(behind) : undefined;
}

/** What a store that can be used lacks. */
export async function lossOf(meta: Meta, files: Files, evidence: Evidence): Promise<string | undefined> {
  const behind = commitsBehind(meta, evidence);
  if (behind > 0) return lacking(behind);
  // Without commit numbers, only the WARC tells. A clean stop leaves no tail, and a crash one commit's at most.
  const tail = meta.commit === undefined ? await tailOf(files, meta.disk, meta.warc) : [];
  const bytes = tail.reduce((sum, { start, end }) => sum + end - start, 0);
  return bytes > 0 ? `it knows nothing of the last ${bytes} bytes of its WARC files` : undefined;
}

function commitsBehind({ disk, commit = 0 }: Meta, { noted }: Evidence): number {
  return noted?.disk === disk ? Math.max(0, noted.latest - commit) : 0;
}

const lacking = (commits: number): string => `it lacks its last ${commits === 1 ? 'commit' : `${commits} commits`}`;
