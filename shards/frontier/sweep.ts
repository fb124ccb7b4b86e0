// Judges stored records again, after a change of plan or of a host's standing. Nothing is fetched for this.
import type { Life } from '../../src/base/life.js';
import { type Entry, keyAfter } from '../../src/ports/store.js';
import { hostKey, linksKey, recordKey, TRUTH_START } from '../model/keys.js';
import type { StoredLinks, UrlRecord } from '../model/record.js';
import { isLater, leadsOn, mergeRecords } from '../offers/merge.js';
import { judge } from '../policy/judge.js';
import type { Rules } from '../policy/rules.js';
import { recordsFrom, withFewLinks } from '../store/record-scan.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import type { Change } from './change.js';
import type { Frontier } from './frontier.js';
import type { LinkBudget } from './link-budget.js';

export const SWEEP_BATCH = 256;

export type SweepParts = Readonly<{
  life: Life;
  frontier: Frontier;
  writeBuffer: WriteBuffer;
  budget: LinkBudget;
  rules(): Rules;
}>;

/** Goes on from where it was, also after a restart. It ends once every record has been judged by the present plan. */
export async function sweep({ life, frontier, writeBuffer, budget, rules }: SweepParts): Promise<void> {
  const { meta } = writeBuffer;
  while (meta.now.sweptVersion < rules().plan.sweepVersion && !life.ended) {
    const version = rules().plan.sweepVersion;
    const from = meta.now.sweep?.version === version ? meta.now.sweep.from : TRUTH_START;
    // Records that were judged by the old plan must be on disk for the scan to meet them.
    if (from === TRUTH_START) await writeBuffer.committed();
    // A record that gets a new key takes its links along.
    const entries = withFewLinks(await recordsFrom(writeBuffer.store, from, SWEEP_BATCH));
    await judgeAgain(frontier, rules(), entries, true);
    const lastKey = entries.at(-1)?.[0];
    if (lastKey === undefined) {
      meta.mark({ sweptVersion: version, sweep: undefined });
    } else {
      meta.mark({ sweep: { version, from: keyAfter(lastKey) } });
      await budget.pause();
    }
  }
}

/** With `respread`, each page's links are offered again too, since claims that were dropped may now matter. */
export async function judgeAgain(
  frontier: Frontier,
  rules: Rules,
  entries: readonly Entry[],
  respread: boolean,
): Promise<void> {
  const found = entries.map(([key, text]) => {
    const address = rules.addressOf((JSON.parse(text) as UrlRecord).url);
    return { key, address, newKey: recordKey(address) };
  });
  const keys = found.flatMap(({ key, address, newKey }) =>
    key === newKey ? [key, hostKey(address)] : [key, hostKey(address), newKey, linksKey(key)],
  );
  await frontier.change(keys, (change) => {
    for (const { key, address, newKey } of found) {
      const record = change.record(key);
      if (!record) continue;
      // Rows that are on their way to another shard keep their keys. The receiver gives them new ones.
      const isRenamed = key !== newKey && change.holds(address.range);
      if (!isRenamed) {
        const unspread = record.unspread ?? ((respread && leadsOn(record.result, record.claims)) || undefined);
        const judged = judge({ ...record, unspread }, change.contextFor(address));
        if (JSON.stringify(judged) !== JSON.stringify(record)) change.setRecord(key, judged);
        continue;
      }
      const links = change.rows.has(linksKey(key)) ? change.rows.get(linksKey(key)) : change.read(linksKey(key));
      change.setRecord(key, undefined);
      change.rows.set(linksKey(key), undefined);
      absorb(change, rules, record, links as StoredLinks | undefined, true);
    }
  });
}

/** Merges a record into the one with its key under `rules`. The transaction must have named that, and its host. */
export function absorb(
  change: Change,
  rules: Rules,
  incoming: UrlRecord,
  links: StoredLinks | undefined,
  respread: boolean,
) {
  const address = rules.addressOf(incoming.url);
  const key = recordKey(address);
  const present = change.record(key);
  const merged = present ? mergeRecords(present, incoming) : incoming;
  if ((!present || isLater(incoming, present)) && (links || present?.result?.links))
    change.rows.set(linksKey(key), links);
  const unspread = merged.unspread ?? ((respread && leadsOn(merged.result, merged.claims)) || undefined);
  change.setRecord(key, judge({ ...merged, unspread }, change.contextFor(address)));
}
