// Asks a plugin's hooks. Invariant: whatever a hook does, only the one URL fails, and the shard stays awake.
//
// Judging a record cannot wait. So while an answer is late, URLs are let in and put first without one. That decides
// nothing: each is judged again just before its fetch, and the host's actor does not act while `isBehind`.
import type { Source } from '../../src/content/dom/tree.js';
import { type Link, namedLink } from '../../src/content/links/link.js';
import type { Plugin } from '../../src/plugins/hooks.js';
import type { Answer, Body, Hook, HookRunner } from '../../src/plugins/orders.js';
import { hooksAreMissing, isProgramMark } from '../../src/plugins/program-mark.js';
import { PluginThread } from '../../src/plugins/thread.js';
import type { Response } from '../../src/ports/fetcher.js';
import type { Conclusion, Observation } from '../model/conclusion.js';
import { sortable } from '../model/keys.js';
import type { Refusal } from '../model/record.js';
import { withLinks } from '../model/with-links.js';

// A priority is part of a queue's key, which has room for this many whole steps each way, in thousandths.
const MAX_PRIORITY = 1e9;
// A URL is asked about several times, mostly close together. The answers are forgotten when there are this many.
const MAX_REMEMBERED = 20_000;

/** `links` are those that the hook added. */
type Extracted = Readonly<{ changes: Partial<Observation>; links: readonly Link[] }>;

export class LoadedPlugin {
  readonly #answers = new Map<string, Answer>();
  #late?: Promise<void>;

  /** `hooks` are those of the program that runs this shard. */
  static async load(source: string, hooks?: Plugin): Promise<LoadedPlugin> {
    if (!isProgramMark(source)) return new LoadedPlugin(await PluginThread.start(source));
    if (!hooks) throw hooksAreMissing();
    const { ProgramHooks } = await import('../../src/plugins/program-hooks.js');
    return new LoadedPlugin(new ProgramHooks(source, hooks));
  }

  private constructor(private readonly runner: HookRunner) {}

  get source(): string {
    return this.runner.source;
  }

  get isBehind(): boolean {
    return this.#late !== undefined;
  }

  async caughtUp(): Promise<void> {
    await this.#late;
  }

  refusalOf(url: string): Refusal | undefined {
    if (!this.runner.hooks.includes('admit')) return undefined;
    const { value = true, fault } = this.#answerOn('admit', url) ?? {};
    if (fault !== undefined) return failure('admit', fault);
    return value ? undefined : { outcome: 'OUT_OF_SCOPE', reason: ['plugin-refused'] };
  }

  /** Text that sorts the highest priority first. */
  orderOf(url: string): string | Refusal {
    if (!this.runner.hooks.includes('priority')) return '';
    const { value = MAX_PRIORITY, fault } = this.#answerOn('priority', url) ?? {};
    if (fault !== undefined) return failure('priority', fault);
    return sortable((MAX_PRIORITY - Math.max(-MAX_PRIORITY, Math.min(Number(value), MAX_PRIORITY))) * 1000);
  }

  /** A page that the hook fails on keeps its copy and its links. `undefined` where the plugin was closed first. */
  async applyTo(url: string, conclusion: Conclusion, response: Response | undefined): Promise<Conclusion | undefined> {
    const { observation } = conclusion;
    if (!response || observation.outcome !== 'FETCHED' || !this.runner.hooks.includes('extract')) return conclusion;
    const { head, body, decodedBytes } = response;
    const sent = { headers: head.headers, bytes: Buffer.concat(body), decodedBytes };
    const extracted = await this.extract({ url, type: observation.type, charset: observation.charset }, sent);
    return (
      extracted && withLinks({ ...conclusion, observation: { ...observation, ...extracted.changes } }, extracted.links)
    );
  }

  /** `undefined` where the plugin was closed first. */
  async extract(page: Source, body: Body): Promise<Extracted | undefined> {
    if (!this.runner.hooks.includes('extract')) return { changes: {}, links: [] };
    const answer = await this.runner.ask({ kind: 'extract', ...page, body });
    if (!answer) return undefined;
    const { value, fault, followed = [] } = answer;
    const changes = { data: value as string | undefined, ...(fault !== undefined && failure('extract', fault)) };
    return { changes, links: followed.flatMap((url) => namedLink(url, 'plugin') ?? []) };
  }

  close(): Promise<void> {
    return this.runner.close();
  }

  #answerOn(kind: 'admit' | 'priority', url: string): Answer | undefined {
    const key = `${kind} ${url}`;
    if (this.#late || this.#answers.has(key)) return this.#answers.get(key);
    if (this.#answers.size >= MAX_REMEMBERED) this.#answers.clear();
    let isSettled = false;
    const settled = new Promise<void>((resolve) => {
      this.runner.askNow({ kind, url }, (answer) => {
        if (answer) this.#answers.set(key, answer);
        isSettled = true;
        this.#late = undefined;
        resolve();
      });
    });
    if (!isSettled) this.#late = settled;
    return this.#answers.get(key);
  }
}

function failure(hook: Hook, fault: string): Refusal {
  return { outcome: 'CRASHED', reason: ['plugin-failed', hook, fault] };
}
