// The JetStream KV bucket, as JSON values. One that may pass the 1 MiB of a message is written in parts, as a blob.
import { randomUUID } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { type JetStreamManager, type KV, type NatsConnection, NatsError } from 'nats';

const BUCKET = 'shoal';
const STREAM = `KV_${BUCKET}`;
const PREFIX = `$KV.${BUCKET}.`;
const PART_BYTES = 512 * 1024;
// A request that is lost with its server holds the catalog up for this long.
const TIMEOUT_MS = 3000;
const API_ERRORS = { noMessage: 10_037, wrongRevision: 10_071 } as const;

/** Its parts are the keys `KEY.0`, `KEY.1` and so on. They never change. */
export type BlobRef = Readonly<{ key: string; parts: number }>;

export class Bucket {
  private constructor(
    private readonly kv: KV,
    private readonly manager: JetStreamManager,
    private readonly isReplicated: boolean,
  ) {}

  /** Creates it where there is none: by default with three replicas on a NATS cluster, and else with one. */
  static async create(connection: NatsConnection, replicas = connection.info?.cluster ? 3 : 1): Promise<Bucket> {
    const manager = await connection.jetstreamManager({ timeout: TIMEOUT_MS });
    const kv = await connection.jetstream({ timeout: TIMEOUT_MS }).views.kv(BUCKET, { history: 1, replicas });
    return new Bucket(kv, manager, (await kv.status()).replicas > 1);
  }

  /** For reading blobs. */
  static async bind(connection: NatsConnection): Promise<Bucket> {
    const manager = await connection.jetstreamManager({ timeout: TIMEOUT_MS, checkAPI: false });
    return new Bucket(await connection.jetstream().views.kv(BUCKET, { bindOnly: true }), manager, false);
  }

  async get<Value>(key: string): Promise<{ value: Value; revision: number } | undefined> {
    const entry = await this.#entry(key);
    return entry && { value: await decode<Value>(entry.data), revision: entry.seq };
  }

  /** 0 where there is no such key. It is never out of date. */
  async revisionOf(key: string): Promise<number> {
    // A leader that is cut off from the other servers still answers reads for a while, but it can commit no write.
    if (this.isReplicated) await this.kv.put('pulse', new Uint8Array());
    return (await this.#entry(key))?.seq ?? 0;
  }

  /** Gives the new revision, or `undefined` where the key's is not `expected`. 0 expects no such key. */
  async swap(key: string, value: unknown, expected: number): Promise<number | undefined> {
    return unless(API_ERRORS.wrongRevision, this.kv.put(key, await encode(value), { previousSeq: expected }));
  }

  async putBlob(under: string, value: unknown): Promise<BlobRef> {
    const bytes = await encode(value);
    const blob = { key: `${under}.${randomUUID()}`, parts: Math.ceil(bytes.length / PART_BYTES) };
    for (let part = 0; part < blob.parts; part++) {
      await this.kv.put(`${blob.key}.${part}`, bytes.subarray(part * PART_BYTES, (part + 1) * PART_BYTES));
    }
    return blob;
  }

  /** `undefined` where it has been removed. */
  async getBlob<Value>({ key, parts }: BlobRef): Promise<Value | undefined> {
    const chunks: Uint8Array[] = [];
    for (let part = 0; part < parts; part++) {
      const entry = await this.#entry(`${key}.${part}`);
      if (!entry) return undefined;
      chunks.push(entry.data);
    }
    return decode<Value>(Buffer.concat(chunks));
  }

  /** The keys of the blobs that lie anywhere below `under`, whole or not. */
  async blobsUnder(under: string): Promise<string[]> {
    const { state } = await this.manager.streams.info(STREAM, { subjects_filter: `${PREFIX}${under}.>` });
    const subjects = Object.keys(state.subjects ?? {});
    return [...new Set(subjects.map((subject) => subject.slice(PREFIX.length, subject.lastIndexOf('.'))))];
  }

  async removeBlob(key: string): Promise<void> {
    await this.manager.streams.purge(STREAM, { filter: `${PREFIX}${key}.*` });
  }

  /** Asks the stream's leader. The KV client's own `get` may be answered by a replica that lags. */
  #entry(key: string): Promise<{ data: Uint8Array; seq: number } | undefined> {
    return unless(API_ERRORS.noMessage, this.manager.streams.getMessage(STREAM, { last_by_subj: PREFIX + key }));
  }
}

async function unless<T>(apiError: number, request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (error instanceof NatsError && error.api_error?.err_code === apiError) return undefined;
    throw error;
  }
}

const encode = (value: unknown): Promise<Buffer> => promisify(gzip)(JSON.stringify(value), { level: 1 });

async function decode<Value>(bytes: Uint8Array): Promise<Value> {
  return JSON.parse((await promisify(gunzip)(bytes)).toString());
}
