// What rendered pages' scripts fetched, from all shards. Pages share answers, so each is judged by its own URL.
import type { Capture, PageFilter, ScriptAnswer } from '../../../proto/generated/shoal/v1/reader.js';
import { hostsOf, pageTest } from '../../../shards/reader/page-filter.js';
import { SHARE_MS } from '../../../shards/render/resource-fetcher.js';
import type { Client } from '../../client/client.js';
import { EVERY_PAGE } from '../../client/documents.js';

export type ScriptFilter = Readonly<{ filter: PageFilter; sinceMs?: number }>;

export async function* scriptAnswers(
  client: Client,
  { filter, sinceMs = 0 }: ScriptFilter = { filter: EVERY_PAGE },
): AsyncIterable<ScriptAnswer> {
  const passes = pageTest(filter);
  const hosts = hostsOf(filter).map(({ host }) => host);
  const isWanted = ({ url = '', status, atMs }: Capture): boolean =>
    atMs >= sinceMs - SHARE_MS &&
    (hosts.length === 0 || hosts.includes(new URL(url).hostname)) &&
    passes({ url, status, outcome: status < 300 ? 'FETCHED' : status < 400 ? 'REDIRECTED' : 'HTTP_ERROR' });
  const fanOut = await client.fanOut();
  for (const shard of fanOut.shards) {
    for await (const { answers } of fanOut.stream(shard, (reader) => reader.listScriptAnswers({})))
      yield* answers.filter(({ capture }) => capture && isWanted(capture));
  }
}
