// Holds a page's request to the limits that have been learned.
import { exactSize } from '../../src/base/units.js';
import { familyOf } from '../../src/content/body/type-family.js';
import { type BodySink, lend, type RawHeaders, type ResponseHead } from '../../src/ports/fetcher.js';
import { contentTypeOf } from '../../src/web/http/content-type.js';
import type { Family } from '../../src/web/http/family.js';
import { headerValues } from '../../src/web/http/headers.js';
import type { HostFacts } from '../model/host-row.js';
import type { Learned } from '../model/meta.js';
import { learnedTimeoutMs } from '../model/response-times.js';
import { learnedSizeBytes, SIZE_FLOOR_BYTES } from '../model/sizes.js';
import type { Observed } from './lessons.js';

// The deadline is set before the type is known, so it goes by the type that the path suggests.
const SUGGESTED: readonly (readonly [Family, RegExp])[] = [
  ['css', /^css$/],
  ['javascript', /^m?js$/],
  ['json', /^json$/],
  ['xml', /^(xml|rss|atom)$/],
  ['csv', /^[ct]sv$/],
  ['text', /^(txt|md|log)$/],
  ['image', /^(png|jpe?g|gif|webp|avif|svg|ico|tiff?)$/],
  ['audio', /^(mp3|ogg|wav|flac|m4a)$/],
  ['video', /^(mp4|webm|mov|mkv|avi)$/],
  ['pdf', /^pdf$/],
  ['font', /^(woff2?|[ot]tf)$/],
  ['archive', /^(zip|t?gz|bz2|xz|tar|7z|iso)$/],
];

export function suggestedFamily(url: string): Family {
  const queryAt = url.indexOf('?');
  const endAt = queryAt < 0 ? url.length : queryAt;
  const dotAt = url.lastIndexOf('.', endAt);
  if (dotAt < url.lastIndexOf('/', endAt)) return 'html';
  const extension = url.slice(dotAt + 1, endAt).toLowerCase();
  return SUGGESTED.find(([, pattern]) => pattern.test(extension))?.[0] ?? 'html';
}

export function timeoutFor(learned: Learned, host: HostFacts, family: Family, ceilingMs: number): number {
  if (host.sickness) return ceilingMs;
  const neighbours = host.addressRange === undefined ? undefined : learned.timesByAddressRange[host.addressRange];
  return learnedTimeoutMs(host.times, neighbours, learned.timesByType[family], ceilingMs);
}

/** Stops a body once it has passed its type's limit. One under the floor costs an addition. */
export class SizeGate implements BodySink {
  #headers: RawHeaders = [];
  #bytes = 0;
  #limitBytes?: number;
  #family?: Family;
  #hasCut = false;

  constructor(
    private readonly sink: BodySink,
    private readonly learned: Learned,
    private readonly ceilingBytes: number,
  ) {}

  head(head: ResponseHead): void {
    this.#headers = head.headers;
    this.sink.head(head);
  }

  write(decoded: Buffer): boolean {
    if (!this.sink.write(decoded)) return false;
    const hadBytes = this.#bytes;
    this.#bytes += decoded.length;
    if (hadBytes <= SIZE_FLOOR_BYTES) return true;
    this.#limitBytes ??= this.#limit();
    this.#hasCut = hadBytes > this.#limitBytes;
    return !this.#hasCut;
  }

  /** A body that has all come is kept. */
  borrow(body: Buffer): boolean {
    return lend(this.sink, body);
  }

  /** To the fetcher, the sink had merely seen enough. */
  explain(exchange: Observed | undefined): Observed | undefined {
    if (!this.#hasCut || exchange?.response?.cut !== 'unspecified') return exchange;
    const reason = [
      'learned-size',
      this.#limitBytes as number,
      `${this.#family}`,
      exactSize(this.ceilingBytes),
    ] as const;
    const failure = { code: 'TOO_LARGE', reason, mayPass: false } as const;
    return { ...exchange, response: { ...exchange.response, cut: 'length' }, failure };
  }

  #limit(): number {
    const type = contentTypeOf(headerValues(this.#headers, 'content-type'))?.essence;
    if (type === undefined) return this.ceilingBytes;
    this.#family = familyOf(type);
    return learnedSizeBytes(this.learned.sizes[this.#family], this.ceilingBytes);
  }
}
