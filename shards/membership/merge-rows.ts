// The receiving end of a transfer. Rows merge in any order and any number of times.
import type { RowBatch } from '../../proto/generated/shoal/v1/shard.js';
import { ShoalError } from '../../src/base/errors.js';
import type { Frontier } from '../frontier/frontier.js';
import { absorb } from '../frontier/sweep.js';
import { type HostFacts, mergeFacts } from '../model/host-row.js';
import { hostKey, kindOfKey, rangeOfKey, recordKey, STORE_FORMAT } from '../model/keys.js';
import type { StoredLinks, UrlRecord } from '../model/record.js';
import type { RobotsRow } from '../model/robots-row.js';
import type { Rules } from '../policy/rules.js';

/** False, and nothing is taken, where this shard does not hold the range or has an older plan than the sender. */
export async function mergeRows(frontier: Frontier, rules: Rules, batch: RowBatch): Promise<boolean> {
  if (batch.storeFormat > STORE_FORMAT) {
    throw new ShoalError('NEWER_FORMAT', 'input', 'These rows come from a newer shoal. Upgrade this shard.');
  }
  const rows = batch.rows.map(({ key, value, links }) => {
    if (rangeOfKey(key) !== batch.range)
      throw new ShoalError('BAD_ROW', 'input', `${key} is not in range ${batch.range}.`);
    return {
      key,
      value: JSON.parse(value) as object,
      links: links === undefined ? undefined : (JSON.parse(links) as StoredLinks),
    };
  });
  const keys = rows.flatMap(({ key, value }) => {
    if (kindOfKey(key) !== 'record') return [key];
    const address = rules.addressOf((value as UrlRecord).url);
    return [recordKey(address), hostKey(address)];
  });

  return frontier.change(keys, (change) => {
    const { sweepVersion } = rules.plan;
    if (!change.holds(batch.range) || change.rules !== rules || sweepVersion < batch.sweptVersion) return false;
    for (const { key, value, links } of rows) {
      switch (kindOfKey(key)) {
        case 'record':
          absorb(change, rules, value as UrlRecord, links, batch.sweptVersion < sweepVersion);
          break;
        case 'host': {
          const host = change.editHost({ range: batch.range, host: key.slice(5) });
          Object.assign(host, mergeFacts(host, value as HostFacts));
          break;
        }
        case 'robots':
          if ((change.read<RobotsRow>(key)?.expiresAtMs ?? 0) < (value as RobotsRow).expiresAtMs)
            change.rows.set(key, value);
          break;
        case 'cookies':
          // A jar that is here already was filled by this holder's own, later, requests.
          if (!change.read(key)) change.rows.set(key, value);
          break;
      }
    }
    return true;
  });
}
