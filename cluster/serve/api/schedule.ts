// Crawls a directory again at fixed intervals, while a server runs.
//
// Invariant: the file is the only truth, so a restart, another server and a deleted crawl need no telling. Turns that
// were missed while no server ran are made up for once. A turn never ends a pause, nor piles onto a crawl under way.
import { join } from 'node:path';
import { messageOf } from '../../../src/base/errors.js';
import { serial } from '../../../src/base/serial.js';
import { Directory } from '../../directory/directory.js';
import { SCHEDULE } from '../../directory/layout.js';
import { parseObject, readText, replaceFile } from '../../directory/safe-files.js';
import type { Log } from '../../run/log.js';
import { runningIn } from './crawl-access.js';

export type Skipped = Readonly<{ atMs: number; because: 'paused' | 'running' | 'empty' }>;
export type Turns = Readonly<{ everyMs: number; nextAtMs: number; skipped?: Skipped }>;

export const MIN_EVERY_MS = 60_000;
// A timer stands still while the machine sleeps, so the clock is read this often. A failed turn is tried again as soon.
const LOOK_EVERY_MS = 30_000;
const DAMAGED = 'The stored schedule is damaged, so nothing is crawled again. Set it anew.';

export const turnAfter = ({ everyMs, nextAtMs }: Turns, nowMs: number): number =>
  nextAtMs + everyMs * (Math.floor((nowMs - nextAtMs) / everyMs) + 1);

export class Schedule {
  /** Why the turn that is due has not begun. */
  #fault?: string;
  #timer?: NodeJS.Timeout;
  #isClosed = false;
  readonly #inTurn = serial();
  readonly #path: string;

  constructor(
    private readonly dir: string,
    private readonly crawlAgain: () => Promise<void>,
    /** Whether the crawl is starting, or waits in line. */
    private readonly isPending: () => boolean,
    private readonly log: Log,
  ) {
    this.#path = join(dir, SCHEDULE);
    this.#lookIn(0);
  }

  read(): { turns?: Turns; fault?: string } {
    const text = readText(this.#path);
    const stored = text === undefined ? {} : parseObject<Turns>(text);
    if (stored && Object.keys(stored).length === 0) return {};
    const { everyMs = 0, nextAtMs = Number.NaN, skipped } = stored ?? {};
    const isTime = (ms: number): boolean => Number.isSafeInteger(ms) && new Date(ms).toJSON() !== null;
    const isSound = isTime(everyMs) && everyMs >= MIN_EVERY_MS && isTime(nextAtMs) && isTime(skipped?.atMs ?? 0);
    return isSound ? { turns: { everyMs, nextAtMs, skipped }, fault: this.#fault } : { fault: DAMAGED };
  }

  set(turns: Turns | undefined): Promise<void> {
    return this.#inTurn(async () => {
      await this.#save(turns);
      this.#lookIn(0);
    });
  }

  close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#timer);
    return this.#inTurn(async () => {});
  }

  #lookIn(waitMs: number): void {
    clearTimeout(this.#timer);
    if (this.#isClosed) return;
    const look = async (): Promise<void> => {
      const nextInMs = await this.#look().catch((error: unknown) => {
        if (this.#fault !== messageOf(error)) this.log('warn', `A scheduled crawl did not begin: ${messageOf(error)}`);
        this.#fault = messageOf(error);
        return LOOK_EVERY_MS;
      });
      this.#lookIn(nextInMs);
    };
    this.#timer = setTimeout(() => void this.#inTurn(look), Math.min(waitMs, LOOK_EVERY_MS)).unref();
  }

  /** Resolves with the time until it should look again. */
  async #look(): Promise<number> {
    const { turns } = this.read();
    if (!turns || this.#isClosed) return LOOK_EVERY_MS;
    if (turns.nextAtMs > Date.now()) return turns.nextAtMs - Date.now();
    const because = await this.#take(turns.nextAtMs);
    const atMs = Date.now();
    await this.#save({ ...turns, nextAtMs: turnAfter(turns, atMs), skipped: because && { atMs, because } });
    return 0;
  }

  async #take(dueAtMs: number): Promise<Skipped['because'] | undefined> {
    const directory = await Directory.open(this.dir);
    const state = (await directory.catalogStore().load())?.state;
    if (!state || state.seeds.count === 0) return 'empty';
    if (state.paused) return 'paused';
    if ((runningIn(directory) || this.isPending()) && !state.ended) {
      // Another server may just have taken this turn.
      return (state.plan.pass?.startedAtMs ?? 0) >= dueAtMs ? undefined : 'running';
    }
    await this.crawlAgain();
    return undefined;
  }

  async #save(turns: Turns | undefined): Promise<void> {
    await replaceFile(this.#path, `${JSON.stringify(turns ?? {})}\n`);
    this.#fault = undefined;
  }
}
