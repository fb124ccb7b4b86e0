// What happened to one page between two of its captures.
import { createHash } from 'node:crypto';
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { textDiff } from '../../src/changes/text-diff.js';
import { isAsset, type Lens, type Version, versionOf } from '../../src/changes/version.js';
import { codeOf } from '../../src/errors.js';
import type { Client } from '../client/client.js';
import { bodyElsewhere } from '../client/documents.js';

export type Change = Readonly<{
  url: string;
  change: 'added' | 'changed' | 'gone';
  /** When the capture that first showed it was made. */
  at: string;
  /** When the copy that it is compared with was made. */
  previousAt?: string;
  /** The same whenever this change is told. */
  id: string;
  diff?: string;
}>;

export type Comparison = Lens & Readonly<{ diff?: boolean }>;

const isGone = ({ status }: Capture): boolean => status === 404 || status === 410;
const isThere = ({ status }: Capture): boolean => status >= 200 && status < 300;
const isSame = (a: Capture, b: Capture): boolean => (isGone(a) ? isGone(b) : isThere(b) && a.digest === b.digest);

/** A redirect or a failure says nothing about the content. */
export function tellingCaptures({ history }: Page): Capture[] {
  return history.filter((capture) => isThere(capture) || isGone(capture));
}

/** The first capture of each run that shows the same. */
export function statesOf(page: Page): Capture[] {
  const telling = tellingCaptures(page);
  return telling.filter((capture, at) => at === 0 || !isSame(telling[at - 1] as Capture, capture));
}

/** `undefined` where nothing that matters differs. */
export async function changeBetween(
  client: Client,
  page: Page,
  [before, after]: readonly [Capture | undefined, Capture],
  comparison: Comparison,
): Promise<Change | undefined> {
  const wasThere = before !== undefined && isThere(before);
  if (isAsset(page.type) || (before ? isSame(before, after) : isGone(after) || isRespelling(page))) return undefined;
  const old = wasThere ? await readVersion(client, page, before, comparison) : NOTHING;
  const now = isThere(after) ? await readVersion(client, page, after, comparison) : NOTHING;
  if (!old || !now || old.fingerprint === now.fingerprint) return undefined;
  const change = isGone(after) ? 'gone' : wasThere ? 'changed' : 'added';
  return {
    url: page.url,
    change,
    at: new Date(after.atMs).toISOString(),
    previousAt: wasThere ? new Date(before.atMs).toISOString() : undefined,
    id: createHash('sha256').update([page.url, change, after.atMs, after.digest].join(' ')).digest('hex').slice(0, 32),
    diff: comparison.diff && old.lines && now.lines ? textDiff(old.lines, now.lines) : undefined,
  };
}

const NOTHING: Version = { fingerprint: '', lines: [] };

/** A known page under another query, as a link with a token in it makes on every visit. */
function isRespelling({ url, duplicateOf }: Page): boolean {
  return url.includes('?') && url.split('?')[0] === duplicateOf?.split('?')[0];
}

async function readVersion(client: Client, page: Page, capture: Capture, lens: Lens): Promise<Version | undefined> {
  // A copy on a lost disk is known only by its digest. A false alarm is better than silence.
  const lost: Version = { fingerprint: capture.digest };
  let contentType: string | undefined;
  try {
    for await (const { head } of client.records({ file: capture.file, places: [capture], withBytes: false })) {
      contentType ??= head?.contentType;
    }
  } catch (error) {
    if (codeOf(error) === 'WARC_LOST') return lost;
    throw error;
  }
  const body = await bodyElsewhere(client, { ...page, history: [capture] });
  return body ? versionOf(body, contentType, page, lens) : lost;
}
