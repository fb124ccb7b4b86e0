// Answers for this shard's hosts when a rendered page, on any shard, wants something of them.
// A script or a stylesheet is an asset of the crawl, and is read from the WARC. Anything else is a side request.
import { hash } from 'node:crypto';
import type { Capture } from '../../proto/generated/shoal/v1/reader.js';
import type { Claim, ErrandReply, ResourceWish } from '../../proto/generated/shoal/v1/shard.js';
import { ignoring } from '../../src/base/errors.js';
import type { Life } from '../../src/base/life.js';
import { OUT_OF_REACH } from '../../src/ports/bucket.js';
import type { Files } from '../../src/ports/files.js';
import { UNEXPLAINED } from '../../src/reasons/reason.js';
import { readResponse } from '../../src/warc/reader.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { headerValue } from '../../src/web/http/headers.js';
import type { Address } from '../../src/web/url/address.js';
import type { Frontier } from '../frontier/frontier.js';
import { permissionFor } from '../frontier/robots.js';
import type { RobotsFetcher } from '../hosts/robots-fetcher.js';
import type { Scheduler } from '../hosts/scheduler.js';
import { recordKey } from '../model/keys.js';
import type { Rules } from '../policy/rules.js';
import type { WriteBuffer } from '../store/write-buffer.js';
import { exchangeKeys } from '../visit/exchange.js';
import { refusedReply, resourceReply } from '../visit/side-request.js';

const POLL_MS = 50;
// Every page of an application asks for the same menu and settings. Within this time they share one answer.
export const SHARE_MS = 60_000;
// At either limit the oldest answer is forgotten.
const MAX_SHARED = 1000;
const MAX_SHARED_BYTES = 32 * 1024 * 1024;

type Reply = Promise<ErrandReply | undefined>;
type Shared = { reply: Reply; untilMs: number; bytes: number };

type Parts = Readonly<{
  life: Life;
  frontier: Frontier;
  writeBuffer: WriteBuffer;
  files: Files;
  scheduler: Scheduler;
  robots: RobotsFetcher;
  rules(): Rules;
  mayFetch(range: number): boolean;
}>;

export class ResourceFetcher {
  readonly #shared = new Map<string, Shared>();
  #sharedBytes = 0;

  constructor(private readonly parts: Parts) {}

  /** `undefined` where this shard may not fetch for the host at the moment. */
  async fetch(address: Address, wish: ResourceWish): Reply {
    const { frontier, life } = this.parts;
    for (; this.parts.mayFetch(address.range); await life.sleep(POLL_MS)) {
      const { permission, host } = await frontier.change(exchangeKeys(address), (change) => ({
        permission: permissionFor(change, address, life.clock.nowMs()),
        host: change.host(address),
      }));
      if (permission?.refusal) return refusedReply(permission.refusal.outcome, permission.refusal.reason);
      if (permission)
        return (wish.claim && (await this.#asset(address, wish.claim))) ?? this.#sideRequest(address, wish);
      if (!this.parts.robots.isFull) this.parts.robots.lookUp(address, host);
    }
    return undefined;
  }

  /** `undefined` where this shard does not have the capture's file. */
  async stored(capture: Capture): Reply {
    const { files, writeBuffer, rules } = this.parts;
    if (((await files.size(capture.file)) ?? 0) < capture.offset + capture.length) await writeBuffer.committed();
    const response = await readResponse(files, capture).catch(ignoring('WARC_DAMAGED', 'ENOENT', ...OUT_OF_REACH));
    if (!response) return undefined;
    const { head, body } = response;
    return resourceReply(head, decodeWhole(head.headers, body, rules().settings.maxSizeBytes));
  }

  /** `undefined` where the crawl does not keep it, as under --assets none. */
  async #asset(address: Address, claim: Claim): Reply {
    const { frontier, life } = this.parts;
    const key = recordKey(address);
    await frontier.offer([{ url: address.url, claim }]);
    for (; this.parts.mayFetch(address.range); await life.sleep(POLL_MS)) {
      const record = await frontier.change([key], (change) => change.record(key));
      if (record?.verdict?.outcome === 'QUEUED') continue;
      if (!record?.result) return undefined;
      const { file, outcome, reason = UNEXPLAINED } = record.result;
      const capture = record.captures?.at(-1);
      if (file === undefined || !capture || outcome === 'TOO_LARGE') return refusedReply(outcome, reason);
      return this.stored(capture);
    }
    return undefined;
  }

  async #sideRequest(address: Address, wish: ResourceWish): Reply {
    const { clock } = this.parts.life;
    if (wish.body || wish.isUnshared) return this.parts.scheduler.sideRequest(address, wish);
    const key = hash('sha256', JSON.stringify([address.url, wish.accept, wish.headers]));
    const known = this.#shared.get(key);
    if (known && known.untilMs > clock.nowMs()) return known.reply;
    this.#forget(key);
    const shared = { reply: this.parts.scheduler.sideRequest(address, wish), untilMs: Infinity, bytes: 0 };
    this.#shared.set(key, shared);
    const reply = await shared.reply;
    if (this.#shared.get(key) !== shared) return reply;
    const isReusable =
      (reply?.status ?? 500) < 429 && !/no-store/i.test(headerValue(reply?.headers ?? [], 'cache-control') ?? '');
    shared.untilMs = clock.nowMs() + SHARE_MS;
    shared.bytes = reply?.body.length ?? 0;
    this.#sharedBytes += shared.bytes;
    if (!isReusable) this.#forget(key);
    for (const oldest of this.#shared.keys()) {
      if (this.#shared.size <= MAX_SHARED && this.#sharedBytes <= MAX_SHARED_BYTES) break;
      this.#forget(oldest);
    }
    return reply;
  }

  /** What was answered under a login that had lapsed must not be shared. */
  forgetAll(): void {
    for (const key of this.#shared.keys()) this.#forget(key);
  }

  #forget(key: string): void {
    this.#sharedBytes -= this.#shared.get(key)?.bytes ?? 0;
    this.#shared.delete(key);
  }
}
