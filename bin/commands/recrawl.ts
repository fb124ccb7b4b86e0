import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../../cluster/client/client.js';
import { hasEnded, stateOf, statusJson } from '../../cluster/client/status.js';
import type { RecrawlOrder, Status } from '../../proto/generated/shoal/v1/catalog.js';
import { parseDuration } from '../../src/base/units.js';
import { counted, formatCount } from '../../src/text/display.js';
import { readCrawlInput, SETTING_FLAGS } from '../options/crawl-input.js';
import { connect, suggester, TARGET_FLAGS, targetOf } from '../options/target.js';
import { showProgress } from '../print/progress.js';
import { exitCodeOf } from '../summary/exit-code.js';
import { type Call, type Command, EXIT, parsedOf, type Suggest, usageError } from '../terminal/command.js';
import { abortOnInterrupt } from '../terminal/interrupt.js';

const POLL_EVERY_MS = 250;
const RESULTS = ['unchanged', 'changed', 'gone', 'failed', 'added'];

export const command: Command = {
  flags: [
    { name: 'all', help: 'Ask for every page, due or not' },
    { name: 'failed', help: 'Ask only for what failed' },
    { name: 'watch', help: 'Keep going, and ask for each page as it falls due' },
    { name: 'every', value: 'D', help: "Every page's interval (default: learned for each page)" },
    ...TARGET_FLAGS,
    ...SETTING_FLAGS,
  ],
  about:
    'An unchanged page is not downloaded again, new links are followed, and every version is kept. ' +
    'The same command resumes a pass that was cut short. A running cluster does the work itself.',
  examples: [
    ['shoal recrawl', 'Ask for the pages that are due'],
    ['shoal recrawl --all', 'Bring the whole copy up to date'],
    ['shoal recrawl --watch --every 6h', 'Keep checking every page four times a day'],
  ],
  async run(call) {
    const order = orderOf(call);
    const { given } = await readCrawlInput(call);
    const target = await targetOf(call);
    const suggest = suggester(target, call);
    const signal = abortOnInterrupt(call.err);

    const client = await connect(target);
    let before: Status;
    try {
      before = await client.status();
      if (client.live || !('dir' in target)) {
        await client.configure(given);
        await client.catalog.recrawl(order);
        if (order.watch) return await leaveWatching(call, client, suggest);
        return await summarise(call, before, await follow(call, client, signal), suggest);
      }
    } finally {
      await client.close();
    }

    const { startCrawl } = await import('../../cluster/run/embedded/crawl.js');
    const warn = (message: string): void => call.err.note(message);
    const crawl = await startCrawl({ dir: target.dir, given, recrawl: order, signal, warn });
    try {
      if (order.watch) call.err.note('Asking for each page as it falls due. Ctrl-C stops.');
      return await summarise(call, before, await showProgress(call.err, crawl, progressOf), suggest);
    } finally {
      await crawl.close();
    }
  },
};

function orderOf({ flags }: Call): RecrawlOrder {
  if (flags.all === true && flags.failed === true) throw usageError('--all includes what --failed asks for. Keep one.');
  const everyMs = parsedOf(flags, 'every', parseDuration);
  const watch = flags.watch === true;
  if (watch && everyMs === 0) throw usageError('--watch --every 0 would never rest. Give an interval, such as 1h.');
  const pages = flags.all === true ? 'all' : flags.failed === true ? 'failed' : 'due';
  return { pages, watch, everyMs: everyMs === undefined ? undefined : Math.ceil(everyMs) };
}

const progressOf = ({ queued, rate, state }: Status): string =>
  `${formatCount(queued)} to ask for, ${rate.toFixed(1)} a second (${state})`;

async function follow({ err }: Call, client: Client, signal: AbortSignal): Promise<Status> {
  for (; ; await sleep(POLL_EVERY_MS)) {
    const status = await client.status();
    if (hasEnded(status) || signal.aborted) return status;
    err.liveLine(progressOf(status));
  }
}

async function leaveWatching({ out, json }: Call, client: Client, suggest: Suggest): Promise<number> {
  if (json) await out.json(statusJson(await client.status()));
  else await out.lines([`The running crawl now keeps its copy fresh. To end that: ${suggest('recrawl')}`]);
  return EXIT.done;
}

async function summarise({ out, err, json }: Call, before: Status, status: Status, suggest: Suggest): Promise<number> {
  err.liveLine('');
  const since = (name: string): number => Math.max(0, (status.rechecks[name] ?? 0) - (before.rechecks[name] ?? 0));
  const counts = Object.fromEntries(RESULTS.map((name) => [name, since(name)]));
  const bytes = status.bytes - before.bytes;
  const found = Object.entries(counts).filter(([, count]) => count > 0);
  const told = found.map(([name, count]) => `${formatCount(count)} ${name}`).join(', ');
  if (json) await out.json({ ...statusJson(status), recrawl: { ...counts, bytes } });
  else if (found.length === 0 && status.state === 'finished')
    await out.lines([`Nothing was due. To ask for every page: ${suggest('recrawl --all')}`]);
  else await out.lines([`The recrawl has ${stateOf(status)}: ${told || 'no answers'}; ${counted(bytes, 'byte')}.`]);
  if (status.stopReason === 'max-pages') err.note(`New pages wait for room: ${suggest('recrawl --max-pages none')}`);
  if (status.stopDetail) err.note(status.stopDetail);
  if (status.state === 'running' || status.state === 'paused') return EXIT.interrupted;
  return exitCodeOf(status);
}
