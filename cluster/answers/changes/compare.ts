// What happened to one page between two of its captures.
import { createHash } from 'node:crypto';
import type { Capture, Page } from '../../../proto/generated/shoal/v1/reader.js';
import { codeOf } from '../../../src/base/errors.js';
import { type Copy, copiesOf, responsesOf } from '../../../src/net/render/copies.js';
import { DOM_HEAD } from '../../../src/net/render/dom-record.js';
import type { Client } from '../../client/client.js';
import { bodyElsewhere } from '../../client/documents.js';
import { textDiff } from './text-diff.js';
import { isAsset, type TextFilter, type Version, versionOf } from './version.js';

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

export type Comparison = TextFilter & Readonly<{ diff?: boolean }>;

const isGone = ({ status }: Capture): boolean => status === 404 || status === 410;
const isThere = ({ status }: Capture): boolean => status >= 200 && status < 300;
/** A redirect or a failure says nothing about the content. */
const isTelling = (capture: Capture): boolean => isThere(capture) || isGone(capture);

/** A copy, and when it was first seen to differ from the one before. */
type State = Copy & Readonly<{ atMs: number }>;

/** Like is compared with like: a response that waits for the browser has not lost what the last DOM showed. */
const compared = (a: Copy, b: Copy): [Capture, Capture] => (a.dom && b.dom ? [a.dom, b.dom] : [a.response, b.response]);

function isSame(a: Copy, b: Copy): boolean {
  const [old, now] = compared(a, b);
  return isGone(old) ? isGone(now) : isThere(now) && old.digest === now.digest;
}

export function tellingCaptures(page: Page): Capture[] {
  return responsesOf(page).filter(isTelling);
}

/** The first copy of each run that shows the same, with the first DOM that the run has. */
export function statesOf(page: Page): State[] {
  const states: State[] = [];
  for (const copy of copiesOf(page).filter(({ response }) => isTelling(response))) {
    const last = states.at(-1);
    if (last && isSame(last, copy)) states[states.length - 1] = { ...last, dom: last.dom ?? copy.dom };
    // A DOM comes after its response, which a cursor may have passed by then.
    else states.push({ ...copy, atMs: Math.max(copy.response.atMs, last ? compared(last, copy)[1].atMs : 0) });
  }
  return states;
}

/** `undefined` where nothing that matters differs. */
export async function changeBetween(
  client: Client,
  page: Page,
  [before, after]: readonly [State | undefined, State],
  comparison: Comparison,
): Promise<Change | undefined> {
  const wasThere = before !== undefined && isThere(before.response);
  if (isAsset(page.type) || (before ? isSame(before, after) : isGone(after.response) || isRespelling(page)))
    return undefined;
  const [from, to] =
    wasThere && isThere(after.response)
      ? compared(before, after)
      : [before?.dom ?? before?.response, after.dom ?? after.response];
  const old = from && wasThere ? await readVersion(client, page, from, comparison) : NOTHING;
  const now = isThere(to) ? await readVersion(client, page, to, comparison) : NOTHING;
  if (!old || !now || old.fingerprint === now.fingerprint) return undefined;
  const change = isGone(to) ? 'gone' : wasThere ? 'changed' : 'added';
  return {
    url: page.url,
    change,
    at: new Date(after.atMs).toISOString(),
    previousAt: wasThere ? new Date(before.atMs).toISOString() : undefined,
    id: createHash('sha256')
      .update([page.url, change, after.atMs, after.response.digest].join(' '))
      .digest('hex')
      .slice(0, 32),
    diff: comparison.diff && old.lines && now.lines ? textDiff(old.lines, now.lines) : undefined,
  };
}

const NOTHING: Version = { fingerprint: '', lines: [] };

/** A known page under another query, as a link with a token in it makes on every visit. */
function isRespelling({ url, duplicateOf }: Page): boolean {
  return url.includes('?') && url.split('?')[0] === duplicateOf?.split('?')[0];
}

async function contentTypeIn(client: Client, { url }: Page, capture: Capture): Promise<string | undefined> {
  let contentType: string | undefined;
  const query = { file: capture.file, places: [{ ...capture, url }], withBytes: false };
  for await (const { head } of client.records(query)) contentType ??= head?.contentType;
  return contentType;
}

async function readVersion(
  client: Client,
  page: Page,
  capture: Capture,
  filter: TextFilter,
): Promise<Version | undefined> {
  // A copy on a lost disk is known only by its digest. A false alarm is better than silence.
  const lost: Version = { fingerprint: capture.digest };
  let contentType: string | undefined;
  try {
    contentType = capture.isDom ? DOM_HEAD.headers[1] : await contentTypeIn(client, page, capture);
  } catch (error) {
    if (codeOf(error) === 'WARC_LOST') return lost;
    throw error;
  }
  const body = await bodyElsewhere(client, { ...page, history: [capture], rendered: undefined });
  return body ? versionOf(body, contentType, page, filter) : lost;
}
