// `shoal sample`: a crawl by importance whose --max-pages is raised round by round, until the rule says stop.
// A round is noted only once it is whole, so after an interrupt the rule asks for the same round again.
import type { SeedBatch, Status } from '../../../proto/generated/shoal/v1/catalog.js';
import { inBatches } from '../../../src/seeds/batches.js';
import type { Given } from '../../../src/settings/settings.js';
import { Directory } from '../../directory/directory.js';
import { type EmbeddedCrawl, startCrawl } from '../../run/embedded/crawl.js';
import { type Model, modelOf, rankingOf, smallerSamples, type Trial } from './model.js';
import { NO_NOTES, type Notes, readNotes, writeNotes } from './notes.js';
import { agreementOf, decide, type Round, TOP } from './rule.js';
import { readSite, type Site } from './site.js';

// A canonical target can name another, without end. What a round leaves after this many steps, the next takes up.
const MAX_OWED_STEPS = 8;

type SampleOptions = Readonly<{
  dir: string;
  fresh?: boolean;
  given: Given;
  /** The start URL, and the others that must be in the sample. */
  seeds: readonly SeedBatch[];
  signal?: AbortSignal;
  /** Hears the rounds of earlier runs too. */
  onRound?(round: Round, number: number): unknown;
  onTrial?(trial: Trial): unknown;
  /** Stands in for `crawl.ended`, to show progress. */
  watch?(crawl: EmbeddedCrawl): Promise<Status>;
}>;

/** `stopReason` is the rule's, or else the crawl's. `owed` counts the URLs that belong in the sample and are unread. */
export type Sample = Readonly<{ stopReason: string; status: Status; model: Model; owed: number }>;

export function takeSample(options: SampleOptions): Promise<Sample> {
  return new Sampler(options).run();
}

class Sampler {
  #notes: Notes;
  #crawl?: EmbeddedCrawl;
  #timeIsUp?: AbortSignal;
  readonly #stopping = new AbortController();

  constructor(private readonly options: SampleOptions) {
    const { dir, fresh, given, seeds } = options;
    const notes = (fresh || !Directory.exists(dir) ? undefined : readNotes(dir)) ?? NO_NOTES;
    const must = [...new Set([...notes.must, ...seeds.flatMap(({ urls }) => urls)])];
    const maxPages = 'max-pages' in given ? ((given['max-pages'] as number | null) ?? undefined) : notes.maxPages;
    this.#notes = { ...notes, must, maxPages };
  }

  async run(): Promise<Sample> {
    try {
      await this.#adoptLimit();
      for (const [at, round] of this.#notes.rounds.entries()) await this.options.onRound?.(round, at + 1);
      const decision = decide(this.#notes.rounds, this.#notes.maxPages);
      const sample = await ('stop' in decision ? this.#shrink(decision.stop) : this.#grow(decision.size));
      if (sample.stopReason !== 'whole-site') return sample;
      // The last round's size would keep a later recrawl from taking new pages.
      return { ...sample, status: await this.#crawlTo(this.#notes.maxPages ?? null, []) };
    } finally {
      await this.#crawl?.close();
    }
  }

  /** The rounds overwrite --max-pages, so the one that an ordinary crawl remembers becomes the sample's. */
  async #adoptLimit(): Promise<void> {
    const { dir, fresh, given } = this.options;
    if (fresh || 'max-pages' in given || !Directory.exists(dir) || readNotes(dir)) return;
    const stored = await (await Directory.open(dir)).catalogStore().load();
    const maxPages = stored?.state.plan.given['max-pages'];
    if (typeof maxPages === 'number') this.#notes = { ...this.#notes, maxPages };
  }

  async #grow(size: number): Promise<Sample> {
    const { status, site, halt } = await this.#fill(size);
    const model = modelOf(site);
    const sample = { status, model, owed: site.owed.length };
    if (halt) return { ...sample, stopReason: halt };

    const { rounds, top: topBefore, maxPages } = this.#notes;
    const top = rankingOf(model).slice(0, TOP);
    const agreement = rounds.length === 0 ? undefined : agreementOf(top, topBefore);
    const round = { pages: status.pages, scored: model.scored.length, edge: model.edge.length, agreement };
    await this.#note({ rounds: [...rounds, round], top, keptSize: undefined });
    await this.options.onRound?.(round, rounds.length + 1);
    const decision = decide(this.#notes.rounds, maxPages);
    if ('stop' in decision) return { ...sample, stopReason: decision.stop };
    // What is left of the edge is over some other limit, and no round would reach it.
    return status.state === 'finished' ? { ...sample, stopReason: 'over-limit' } : this.#grow(decision.size);
  }

  async #shrink(stopReason: string): Promise<Sample> {
    const { status, site, halt } = await this.#fill(Math.max(1, this.#notes.rounds.at(-1)?.pages ?? 0));
    const edge = site.graph.nodes - site.graph.links.length;
    if (!halt && stopReason === 'whole-site' && edge > 0) {
      // A new seed, a wider scope or a host that is up again has shown more of the site.
      const decision = decide([{ pages: status.pages, scored: site.graph.links.length, edge }], this.#notes.maxPages);
      return this.#grow('size' in decision ? decision.size : status.pages);
    }
    if (!halt) {
      let keptSize: number | undefined;
      for (const trial of smallerSamples(site)) {
        if (trial.kept) keptSize = trial.size;
        await this.options.onTrial?.(trial);
      }
      await this.#note({ keptSize });
    }
    const model = modelOf(site, this.#notes.keptSize);
    return { stopReason: halt ?? stopReason, status, model, owed: site.owed.length };
  }

  /** Crawls to `size`, and then to the URLs that the sample is owed. Seeds are the one way to the front of a queue. */
  async #fill(size: number): Promise<{ status: Status; site: Site; halt?: string }> {
    let status = await this.#crawlTo(size, this.#crawl ? [] : this.options.seeds);
    for (let step = 0; ; step++) {
      const site = await readSite((this.#crawl as EmbeddedCrawl).client, this.#notes.must);
      if (status.state !== 'finished' && status.stopReason !== 'max-pages') {
        return { status, site, halt: this.#timeIsUp?.aborted ? 'max-time' : (status.stopReason ?? 'interrupted') };
      }
      const owed = site.owed.slice(0, Math.max(0, (this.#notes.maxPages ?? Infinity) - status.pages));
      if (owed.length === 0 || step === MAX_OWED_STEPS) return { status, site };
      // A page named these, so they open no private address.
      status = await this.#crawlTo(status.pages + owed.length, inBatches(owed, false));
    }
  }

  async #crawlTo(size: number | null, batches: readonly SeedBatch[]): Promise<Status> {
    const { dir, fresh, given, signal, watch } = this.options;
    const isFirst = this.#crawl === undefined;
    await this.#crawl?.close();
    this.#crawl = undefined;
    const crawl = await startCrawl({
      dir,
      fresh: fresh && isFirst,
      given: { order: 'importance', ...given, 'max-pages': size },
      seeds: batches.length > 0 ? () => batches : undefined,
      signal: AbortSignal.any([this.#stopping.signal, ...(signal ? [signal] : [])]),
    });
    this.#crawl = crawl;
    if (isFirst) {
      this.#limitTime(crawl.settings.maxTimeMs);
      await this.#note({});
    }
    return watch ? watch(crawl) : crawl.ended;
  }

  /** The crawl counts --max-time from the start of each round, and the user means all of them. */
  #limitTime(maxTimeMs: number | undefined): void {
    // No timer can be set further off.
    if (maxTimeMs === undefined || maxTimeMs >= 2 ** 31) return;
    this.#timeIsUp = AbortSignal.timeout(Math.ceil(maxTimeMs));
    this.#timeIsUp.addEventListener('abort', () => this.#stopping.abort());
  }

  #note(change: Partial<Notes>): Promise<void> {
    this.#notes = { ...this.#notes, ...change };
    return writeNotes(this.options.dir, this.#notes);
  }
}
