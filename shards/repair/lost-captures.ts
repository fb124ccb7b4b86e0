// What a record becomes when some of its captures cannot be read.
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import { captureOfResult } from '../model/captures.js';
import type { UrlRecord } from '../model/record.js';

/** It stays `counted`, so that no limit on pages keeps it from being fetched again. */
export function withoutResult(record: UrlRecord): UrlRecord {
  return { ...record, result: undefined, unspread: undefined, askAgain: undefined, checked: undefined };
}

/** The same object where every capture is sound. */
export async function withSoundCaptures(record: UrlRecord, isSound: (capture: Capture) => Promise<boolean>) {
  const { url, result, captures: all = [] } = record;
  const captures: Capture[] = [];
  for (const capture of all) if (await isSound({ url, ...capture })) captures.push(capture);
  // A DOM stands only behind a response that has been replaced.
  while (captures.at(-1)?.isDom) captures.pop();
  const dom = result?.rendered?.dom;
  const hasLostDom = dom !== undefined && !(await isSound({ url, ...dom }));
  if (captures.length === all.length && !hasLostDom) return record;

  const kept = { ...record, captures: captures.length > 0 ? captures : undefined };
  const own = captureOfResult(record);
  if (own && !captures.includes(own)) return withoutResult(kept);
  return result && hasLostDom ? { ...kept, result: { ...result, rendered: undefined } } : kept;
}
