// Asks a plugin's hooks. Invariant: whatever a hook does, only the one URL fails, and the shard stays awake.
//
// Judging a record cannot wait. So while an answer is late, URLs are let in and put first without one. That decides
// nothing: each is judged again just before its fetch, and the host's actor does not act while `isBehind`.
import type { Source } from '../../src/content/dom/tree.js';
import type { Answer, Body, Hook } from '../../src/plugins/orders.js';
import { PluginThread } from '../../src/plugins/thread.js';
import type { Response } from '../../src/ports/fetcher.js';
import type { Conclusion, Observation } from '../model/conclusion.js';
import { sortable } from '../model/keys.js';
import type { Refusal } from '../model/record.js';

// A priority is part of a queue's key, which has room for this many whole steps each way, in thousandths.
const MAX_PRIORITY = 1e9;
// A URL is asked about several times, mostly close together. The answers are forgotten when there are this many.
const MAX_REMEMBERED = 20_000;

export class LoadedPlugin {
  readonly #answers = new Map<string, Answer>();
  #late?: Promise<void>;

  static async load(source: string): Promise<LoadedPlugin> {
    return new LoadedPlugin(await PluginThread.start(source));
  }

  private constructor(private readonly thread: PluginThread) {}

  get source(): string {
    return this.thread.source;
  }

  get isBehind(): boolean {
    return this.#late !== undefined;
  }

  async caughtUp(): Promise<void> {
    await this.#late;
  }

  refusalOf(url: string): Refusal | undefined {
    if (!this.thread.hooks.includes('admit')) return undefined;
    const { value = true, fault } = this.#answerOn('admit', url) ?? {};
    if (fault !== undefined) return failure('admit', fault);
    return value ? undefined : { outcome: 'OUT_OF_SCOPE', reason: ['plugin-refused'] };
  }

  /** Text that sorts the highest priority first. */
  orderOf(url: string): string | Refusal {
    if (!this.thread.hooks.includes('priority')) return '';
    const { value = MAX_PRIORITY, fault } = this.#answerOn('priority', url) ?? {};
    if (fault !== undefined) return failure('priority', fault);
    return sortable((MAX_PRIORITY - Math.max(-MAX_PRIORITY, Math.min(Number(value), MAX_PRIORITY))) * 1000);
  }

  /** A page that the hook fails on keeps its copy and its links. `undefined` where the plugin was closed first. */
  async applyTo(url: string, conclusion: Conclusion, response: Response | undefined): Promise<Conclusion | undefined> {
    const { observation } = conclusion;
    if (!response || observation.outcome !== 'FETCHED' || !this.thread.hooks.includes('extract')) return conclusion;
    const { head, body, decodedBytes } = response;
    const sent = { headers: head.headers, bytes: Buffer.concat(body), decodedBytes };
    const extracted = await this.extract({ url, type: observation.type, charset: observation.charset }, sent);
    return extracted && { ...conclusion, observation: { ...observation, ...extracted } };
  }

  /** `undefined` where the plugin was closed first. */
  async extract(page: Source, body: Body): Promise<Partial<Observation> | undefined> {
    if (!this.thread.hooks.includes('extract')) return {};
    const answer = await this.thread.ask({ kind: 'extract', ...page, body });
    if (answer?.fault !== undefined) return { data: undefined, ...failure('extract', answer.fault) };
    return answer && { data: answer.value as string | undefined };
  }

  close(): Promise<void> {
    return this.thread.close();
  }

  #answerOn(kind: 'admit' | 'priority', url: string): Answer | undefined {
    const key = `${kind} ${url}`;
    if (this.#late || this.#answers.has(key)) return this.#answers.get(key);
    if (this.#answers.size >= MAX_REMEMBERED) this.#answers.clear();
    let isSettled = false;
    const settled = new Promise<void>((resolve) => {
      this.thread.askNow({ kind, url }, (answer) => {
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
