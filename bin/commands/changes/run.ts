// The three ways to run `changes`: list a span of time, tell what a cursor has not passed, or keep telling.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ChangeQuery, changesOf, tellChanges } from '../../../cluster/answers/changes/changes.js';
import type { Change } from '../../../cluster/answers/changes/compare.js';
import { latestPassMs } from '../../../cluster/answers/changes/latest-pass.js';
import { unmatchedSelectors } from '../../../cluster/answers/changes/unmatched.js';
import { Webhook } from '../../../cluster/answers/changes/webhook.js';
import type { Client } from '../../../cluster/client/client.js';
import { EVERY_PAGE } from '../../../cluster/client/documents.js';
import { CURSORS } from '../../../cluster/directory/layout.js';
import { usableManifest } from '../../../cluster/directory/manifest.js';
import { ShoalError } from '../../../src/base/errors.js';
import { isoTime } from '../../../src/base/units.js';
import { clean, jsonLine } from '../../../src/text/display.js';
import { refuseFlags } from '../../options/format-flags.js';
import { targetOf, withClient } from '../../options/target.js';
import { type Call, EXIT, listOf, textOf, usageError } from '../../terminal/command.js';
import { abortOnInterrupt } from '../../terminal/interrupt.js';
import type { Colour } from '../../terminal/style.js';

const DEFAULT_EVERY_MS = 10_000;
const COLOURS: Readonly<Record<Change['change'], Colour>> = {
  added: 'green',
  changed: 'yellow',
  moved: 'cyan',
  gone: 'red',
};
const DIFF_COLOURS: Readonly<Record<string, Colour>> = { '+': 'green', '-': 'red', '@': 'cyan' };
// Listeners that differ in one of these are told different things, so they cannot share a cursor.
const NARROWING_FLAGS = ['select', 'remove', 'ignore-text', 'host', 'include', 'exclude'];

export async function runChanges(call: Call, query: ChangeQuery, everyMs = DEFAULT_EVERY_MS): Promise<number> {
  const { flags, out } = call;
  if (!flags.watch) refuseFlags(flags, ['every'], '--watch');
  else if (flags['exit-code']) throw usageError('--watch never ends, so --exit-code says nothing. Keep one.');
  const url = textOf(flags, 'webhook') ?? (call.env.SHOAL_WEBHOOK || undefined);
  if (url === undefined && !flags.watch && !flags.cursor) return list(call, query);

  const webhook = url === undefined ? undefined : new Webhook(url);
  const { Cursor } = await import('../../../cluster/answers/changes/cursor.js');
  const cursor = new Cursor(textOf(flags, 'cursor') ?? (await defaultCursorPath(call, url)));
  const signal = abortOnInterrupt(call.err);
  async function tell(changes: readonly Change[]): Promise<void> {
    await webhook?.deliver(changes, signal);
    await out.write(changes.map((change) => textFor(call, change)).join(''));
    await out.flush();
  }
  let polls = 0;
  const poll = (): Promise<number> =>
    withClient(call, async (client) => {
      if (polls++ === 0) await warnOfSelectors(call, client, query);
      return exitCode(call, await tellChanges(client, cursor, { ...query, signal }, tell));
    });
  try {
    return await (flags.watch ? watch(call, poll, everyMs, signal) : poll());
  } catch (error) {
    if (signal.aborted) return EXIT.interrupted;
    throw error;
  } finally {
    cursor.close();
  }
}

function list(call: Call, query: ChangeQuery): Promise<number> {
  return withClient(call, async (client, suggest) => {
    await warnOfSelectors(call, client, query);
    const sinceMs = query.sinceMs ?? (await latestPassMs(client));
    if (sinceMs === undefined) {
      if (!call.flags['exit-code']) call.err.note(`There is nothing to compare yet. Run ${suggest('recrawl --all')}`);
      return EXIT.done;
    }
    let count = 0;
    async function* pieces(): AsyncIterable<string> {
      for await (const change of changesOf(client, { ...query, sinceMs })) {
        count++;
        yield textFor(call, change);
      }
    }
    await call.out.writeAll(pieces());
    if (count === 0 && call.out.isTerminal) call.err.note(`No change since ${isoTime(sinceMs)}.`);
    return exitCode(call, count);
  });
}

async function warnOfSelectors({ flags, err }: Call, client: Client, { filter }: ChangeQuery): Promise<void> {
  for (const text of await unmatchedSelectors(client, filter ?? EVERY_PAGE, listOf(flags, 'select')))
    err.note(`--select "${text}" matches nothing in any page as it is now. Check it against: shoal cat URL`);
}

/** Each poll connects anew, since a crawl may have started or stopped in the directory. */
async function watch({ err }: Call, poll: () => Promise<number>, everyMs: number, signal: AbortSignal): Promise<never> {
  for (;;) {
    await poll().catch((error: unknown) => {
      if (!(error instanceof ShoalError) || error.blame === 'input' || error.code === 'OUTPUT_FAILED') throw error;
      err.note(error.message);
    });
    await sleep(everyMs, undefined, { signal });
  }
}

async function defaultCursorPath(call: Call, url: string | undefined): Promise<string> {
  const target = await targetOf(call);
  if (!('dir' in target)) throw usageError('With --catalog, name a file that remembers what was told: --cursor FILE.');
  usableManifest(target.dir);
  const listener = JSON.stringify([url, ...NARROWING_FLAGS.map((name) => call.flags[name])]);
  return join(target.dir, CURSORS, `${createHash('sha256').update(listener).digest('hex').slice(0, 16)}.db`);
}

function exitCode({ flags }: Call, count: number): number {
  return count > 0 && flags['exit-code'] ? EXIT.faults : EXIT.done;
}

function textFor({ out, json }: Call, found: Change): string {
  if (json) return jsonLine(found);
  const { change, at, url, to, diff } = found;
  const head = out.isTerminal
    ? `${out.paint(COLOURS[change], change.padEnd(7))}  ${out.paint('dim', at)}  ${clean(url)}${to ? ` → ${clean(to)}` : ''}`
    : [change, at, clean(url), ...(to ? [clean(to)] : [])].join('\t');
  const lines = diff ? diff.split('\n').map((line) => out.paint(DIFF_COLOURS[line.charAt(0)], clean(line))) : [];
  return `${[head, ...lines].join('\n')}\n`;
}
