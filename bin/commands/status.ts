import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import { didYouMean } from '../../src/text/nearest.js';
import { type Call, type Command, EXIT, textOf, usageError } from '../command.js';
import { shardLines, statusJson, statusLines } from '../print/status.js';
import { jsonLine } from '../print/text.js';
import { TARGET_FLAGS, targetOf, withClient } from '../target.js';
import { watchTarget } from '../watch.js';

const WATCH_EVERY_MS = 1000;
const CLEAR_SCREEN = '\x1b[H\x1b[J';

export const command: Command = {
  args: [],
  flags: [
    { name: 'shard', value: 'ID', help: 'Show only this shard' },
    { name: 'watch', help: 'Show it again each second, until the crawl finishes or stops' },
    ...TARGET_FLAGS,
  ],
  examples: [
    ['shoal status --watch', 'Follow a crawl that runs in another terminal'],
    ['shoal status --json | jq .byOutcome', 'Count the URLs by outcome'],
  ],
  async run(call) {
    if (call.flags.watch !== true) {
      return withClient(call, async (client) => {
        await call.out.write(frameOf(await client.status(), call));
      });
    }
    await call.out.writeAll(frames(watchTarget(await targetOf(call), WATCH_EVERY_MS, call.err), call));
    return EXIT.done;
  },
};

async function* frames(statuses: AsyncIterable<Status>, call: Call): AsyncIterable<string> {
  for await (const status of statuses) {
    const frame = frameOf(status, call);
    yield call.json ? frame : call.out.canRedraw ? CLEAR_SCREEN + frame : `${frame}\n`;
  }
}

function frameOf(status: Status, { flags, json, out }: Call): string {
  const id = textOf(flags, 'shard');
  if (id === undefined) return json ? jsonLine(statusJson(status)) : `${statusLines(status, out).join('\n')}\n`;
  const shard = status.shards.find((known) => known.id === id);
  if (shard === undefined) {
    const ids = status.shards.map((known) => known.id);
    throw usageError(`There is no shard "${id}".${didYouMean(id, ids) || ` The shards: ${ids.join(', ') || 'none'}.`}`);
  }
  return json ? jsonLine(statusJson({ ...status, shards: [shard] })) : `${shardLines(shard, out).join('\n')}\n`;
}
