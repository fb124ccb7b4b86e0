// The crawls of one server: the directory's own, and those in DIR/crawls, which this server always runs itself.
import { codeOf, messageOf } from '../../../src/base/errors.js';
import { serial } from '../../../src/base/serial.js';
import type { CrawlLocation } from '../../client/open.js';
import { CrawlFolders, type Label } from '../../directory/crawl-folders.js';
import { Directory } from '../../directory/directory.js';
import type { Log } from '../../run/log.js';
import { noSuchCrawl, refusal } from './problem.js';
import { openCrawl, type ServedCrawl } from './served-crawl.js';
import { Slots } from './slots.js';

// The list of crawls is given whole, and a dashboard asks for it every other second.
const MAX_CRAWLS = 200;

type Options = Readonly<{ target: CrawlLocation; runsOwn: boolean; maxRunning: number; log: Log }>;

export class Crawls {
  readonly own: ServedCrawl;
  readonly slots: Slots;
  readonly #folders?: CrawlFolders;
  readonly #open = new Map<string, ServedCrawl>();
  readonly #deleting = new Set<string>();
  readonly #inTurn = serial();
  readonly #log: Log;
  #isClosed = false;

  constructor({ target, runsOwn, maxRunning, log }: Options) {
    this.own = openCrawl({ target, isRunHere: runsOwn, log });
    this.slots = new Slots(maxRunning);
    this.#folders = 'dir' in target ? new CrawlFolders(target.dir) : undefined;
    this.#log = log;
  }

  get canCreate(): boolean {
    return this.#folders !== undefined;
  }

  /** Goes on with the crawls that the last server ran or had waiting. */
  async start(): Promise<void> {
    // Those that are running still come first, as they hold their slots whatever is decided here.
    const all = this.all().map(({ runner, access }) => ({ runner, isRunning: access.isRunning() }));
    const running = await Promise.all(all.map(({ isRunning }) => isRunning.catch(() => false)));
    for (const wanted of [true, false])
      for (const [at, { runner }] of all.entries()) if (running[at] === wanted) await runner?.goOn();
    this.#inTurn(() => this.#folders?.sweep()).catch((error: unknown) => this.#log('warn', messageOf(error)));
  }

  /** The oldest first, and without the directory's own. */
  all(): ServedCrawl[] {
    return (this.#folders?.ids() ?? []).filter((id) => !this.#deleting.has(id)).map((id) => this.get(id));
  }

  get(id: string): ServedCrawl {
    if (!this.#folders?.has(id) || this.#deleting.has(id) || this.#isClosed) throw noSuchCrawl();
    const target = { dir: this.#folders.pathOf(id) };
    const log: Log = (level, message, fields) => this.#log(level, message, { crawl: id, ...fields });
    const crawl = this.#open.get(id) ?? openCrawl({ id, target, isRunHere: true, slots: this.slots, log });
    this.#open.set(id, crawl);
    return crawl;
  }

  labelOf(id: string): Label {
    return this.#needFolders().labelOf(id);
  }

  create(name: string | undefined, prepare: (dir: string) => Promise<void>): Promise<string> {
    return this.#inTurn(async () => {
      const folders = this.#needFolders();
      if (folders.ids().length >= MAX_CRAWLS)
        throw refusal('TOO_MANY_CRAWLS', `A server keeps at most ${MAX_CRAWLS} crawls. Delete one first.`);
      const id = await folders.create(name, prepare);
      await this.get(id).runner?.goOn();
      return id;
    });
  }

  rename(id: string, name: string): Promise<void> {
    return this.#inTurn(() => {
      this.get(id);
      return this.#needFolders().rename(id, name);
    });
  }

  delete(id: string): Promise<void> {
    return this.#inTurn(async () => {
      const [crawl, folders] = [this.get(id), this.#needFolders()];
      this.#deleting.add(id);
      try {
        await crawl.close();
        await refuseIfBusy(folders.pathOf(id));
        await folders.delete(id);
        // A long question that was under way may write its tables yet.
        crawl.access.unused.then(() => this.#inTurn(() => folders.delete(id))).catch(() => {});
      } finally {
        this.#open.delete(id);
        this.#deleting.delete(id);
        if (folders.has(id) && !this.#isClosed) this.get(id);
      }
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.slots.close();
    await Promise.all([this.own, ...this.#open.values()].map((crawl) => crawl.close()));
    await this.#inTurn(() => {});
  }

  #needFolders(): CrawlFolders {
    if (this.#folders) return this.#folders;
    const message =
      'This server shows one cluster that runs elsewhere, and has no folder for other crawls. Add the addresses to that crawl.';
    throw refusal('ONE_CRAWL_ONLY', message);
  }
}

/** A crawl that is too damaged to be locked can still be deleted. */
async function refuseIfBusy(dir: string): Promise<void> {
  const locked = await Directory.lock(dir, { create: false }).catch((error: unknown) => {
    if (codeOf(error) !== 'DIRECTORY_BUSY') return undefined;
    throw refusal('CRAWL_BUSY', 'Another program is running this crawl. Delete it once that has been stopped.');
  });
  await locked?.release();
}
