import { statusJson } from '../../cluster/client/status.js';
import { watchTarget } from '../../cluster/client/watch.js';
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import { jsonLine } from '../../src/text/display.js';
import { didYouMean } from '../../src/text/nearest.js';
import { askCrawl, suggester, TARGET_FLAGS, type Target, targetOf } from '../options/target.js';
import { shardNoter } from '../print/shard-notes.js';
import { shardLines, statusLines } from '../print/status.js';
import { type Call, type Command, EXIT, textOf, usageError } from '../terminal/command.js';

const WATCH_EVERY_MS = 1000;
const CLEAR_SCREEN = '\x1b[H\x1b[J';

export const command: Command = {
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
    if (call.flags.watch !== true) return showOnce(call);
    await call.out.writeAll(frames(await targetOf(call), call));
    return EXIT.done;
  },
};

function showOnce(call: Call): Promise<number> {
  return askCrawl(call, async (client, suggest) => {
    const status = await client.status();
    await call.out.write(frameOf(status, call));
    shardNoter(call.err, suggest)(status);
  });
}

async function* frames(target: Target, call: Call): AsyncIterable<string> {
  const noter = () => shardNoter(call.err, suggester(target, call));
  const noteOnce = noter();
  for await (const status of watchTarget(target, WATCH_EVERY_MS, (text) => call.err.note(text))) {
    const frame = frameOf(status, call);
    const redraws = call.out.canRedraw && !call.json;
    yield call.json ? frame : redraws ? CLEAR_SCREEN + frame : `${frame}\n`;
    // Clearing the screen takes the last notes with it.
    (redraws ? noter() : noteOnce)(status);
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
