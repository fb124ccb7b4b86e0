// `Bucket` on the S3 protocol. A file goes up in one streamed PUT: S3 takes 5 GB that way, a WARC file is about 1 GB,
// and an upload that is cut off leaves no parts behind to be paid for.
//
// Invariant: no message quotes the server or names the endpoint, since messages reach logs and the catalog.
import { createHash } from 'node:crypto';
import http, { type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import https from 'node:https';
import { extname } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { AwsV4Signer } from 'aws4fetch';
import { codeOf, ShoalError } from '../../base/errors.js';
import type { Bucket } from '../../ports/bucket.js';
import { type Access, accessTo, refused } from './access.js';

// How long a connection may carry nothing. A store may take a while to save a large object before it answers.
const SILENCE_MS = { GET: 10_000, HEAD: 10_000, PUT: 60_000 };
// An answer may take thousands of reads, and one hiccup must not end it.
const READ_AGAIN_AFTER_MS = [0, 500];
// An error's code comes first in its document.
const MAX_ANSWER_BYTES = 4096;
const EMPTY_SHA256 = createHash('sha256').digest('hex');
// What stores that predate checksum headers say to one.
const UNKNOWN_HEADER = ['NotImplemented', 'InvalidArgument'];

type Answer = Readonly<{ status: number; headers: IncomingHttpHeaders; body: Buffer; code?: string }>;
type Sending = Readonly<{ body?: AsyncIterable<Buffer>; agent?: http.Agent; rangeBytes?: number }>;
const TYPES: Readonly<Record<string, string>> = {
  '.json': 'application/json',
  '.parquet': 'application/vnd.apache.parquet',
};

const CHECK_KEYS = 'Check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN.';
const WRONG_REGION = "The bucket is in another region. Set AWS_REGION to the bucket's.";
const REMEDIES = new Map([
  ['NoSuchBucket', 'The bucket does not exist. Create it, or correct --archive.'],
  ['InvalidAccessKeyId', 'The store does not know the access key. Check AWS_ACCESS_KEY_ID and AWS_ENDPOINT_URL.'],
  ['SignatureDoesNotMatch', 'The secret key is wrong. Check AWS_SECRET_ACCESS_KEY.'],
  ['ExpiredToken', 'The credentials have expired. Start again with new ones.'],
  ['InvalidToken', CHECK_KEYS],
  ['InvalidTokenId', CHECK_KEYS],
  ['AccessDenied', 'The credentials may not write there. Allow them s3:PutObject.'],
  ['InvalidObjectState', 'The object is in cold storage. Restore it, or keep the files in a class that can be read.'],
  ['RequestTimeTooSkewed', "This machine's clock is wrong. Set it."],
  ['PermanentRedirect', WRONG_REGION],
  ['AuthorizationHeaderMalformed', WRONG_REGION],
]);

export class S3Bucket implements Bucket {
  readonly #access: Access;
  readonly #protocol: typeof http | typeof https;
  /** Reads are many and small, so they share connections. */
  readonly #readers: http.Agent;

  constructor(
    private readonly archive: string,
    env: NodeJS.ProcessEnv,
    /** The flag that named it. */
    private readonly flag = '--archive',
  ) {
    this.#access = accessTo(archive, env);
    this.#protocol = this.#access.baseUrl.startsWith('https:') ? https : http;
    this.#readers = new this.#protocol.Agent({ keepAlive: true });
  }

  /** Asks for one byte, because the answer to a HEAD has no room to say what is wrong. */
  async size(name: string): Promise<number | undefined> {
    const answer = await this.#send('GET', name, { range: 'bytes=0-0' });
    const { status, headers, code } = answer;
    if (status === 206) return Number(headers['content-range']?.split('/')[1]) || undefined;
    if (status === 200) return Number(headers['content-length']) || undefined;
    if (['NoSuchKey', 'AccessDenied', 'InvalidRange', 'InvalidObjectState'].includes(code ?? '')) return undefined;
    throw this.#faultOf(answer);
  }

  async read(name: string, offset: number, length: number): Promise<Buffer | undefined> {
    for (const waitMs of READ_AGAIN_AFTER_MS) {
      try {
        return await this.#readOnce(name, offset, length);
      } catch (error) {
        if (codeOf(error) !== 'ARCHIVE_UNREACHABLE') throw error;
        await sleep(waitMs);
      }
    }
    return this.#readOnce(name, offset, length);
  }

  async sha256(name: string): Promise<string | undefined> {
    const { status, headers } = await this.#send('HEAD', name, { 'x-amz-checksum-mode': 'ENABLED' });
    const checksum = String(headers['x-amz-checksum-sha256']);
    // That of an object which went up in parts ends in their number, and is no digest of the whole.
    return status === 200 && /^[\w+/]{43}=$/.test(checksum)
      ? Buffer.from(checksum, 'base64').toString('hex')
      : undefined;
  }

  async put(name: string, length: number, content: () => AsyncIterable<Buffer>): Promise<void> {
    // The store keeps the object only if what arrives has this digest.
    const hash = createHash('sha256');
    for await (const bytes of content()) hash.update(bytes);
    const digest = hash.digest();
    const headers = {
      'content-length': String(length),
      'content-type': TYPES[extname(name)] ?? 'application/gzip',
      'x-amz-content-sha256': digest.toString('hex'),
    };
    // A bucket with Object Lock takes nothing without a checksum, and does not count the signed digest as one.
    const checksum = { 'x-amz-checksum-sha256': digest.toString('base64') };
    let answer = await this.#send('PUT', name, { ...headers, ...checksum }, { body: content() });
    if (UNKNOWN_HEADER.includes(answer.code ?? ''))
      answer = await this.#send('PUT', name, headers, { body: content() });
    if (answer.status !== 200) throw this.#faultOf(answer);
  }

  async #readOnce(name: string, offset: number, length: number): Promise<Buffer | undefined> {
    const range = `bytes=${offset}-${offset + length - 1}`;
    const answer = await this.#send('GET', name, { range }, { agent: this.#readers, rangeBytes: length });
    const { status, headers, body, code } = answer;
    if (status === 206 && headers['content-range']?.startsWith(`bytes ${offset}-`)) return body.subarray(0, length);
    if (code === 'NoSuchKey') return undefined;
    if (code === 'InvalidRange') return Buffer.alloc(0);
    if (code !== 'AccessDenied') throw this.#faultOf(answer);
    throw refused(`${this.archive} cannot be read (${code}). Allow the credentials s3:GetObject.`);
  }

  async #send(method: keyof typeof SILENCE_MS, name: string, own: Record<string, string>, sending: Sending = {}) {
    const { body, agent = false, rangeBytes = 0 } = sending;
    const headers = { 'x-amz-content-sha256': EMPTY_SHA256, ...own };
    const { baseUrl, ...credentials } = this.#access;
    const url = baseUrl + name.split('/').map(encodeURIComponent).join('/');
    const signed = await new AwsV4Signer({ ...credentials, service: 's3', method, url, headers }).sign();
    const request = this.#protocol.request(signed.url, {
      method,
      headers: Object.fromEntries(signed.headers),
      agent,
      timeout: SILENCE_MS[method],
    });
    const source = Readable.from(body ?? [], { highWaterMark: 1 });
    try {
      return await new Promise<Answer>((resolve, reject) => {
        const fail = (error: unknown): void => reject(this.#unreachable(codeOf(error) ?? 'the connection failed'));
        request.on('error', fail).on('timeout', () => reject(this.#unreachable('no answer in time')));
        request.on('response', (response) => answerOf(response, rangeBytes).then(resolve, fail));
        source.on('error', reject).pipe(request);
      });
    } finally {
      source.destroy();
      request.destroy();
    }
  }

  #faultOf({ status, code }: Answer): ShoalError {
    const remedy = REMEDIES.get(code ?? '')?.replace('--archive', this.flag);
    if (remedy) return refused(`${this.archive} cannot be used (${code}). ${remedy}`);
    const said = `HTTP ${status}${code ? ` ${code}` : ''}`;
    if (status >= 500 || status === 408 || status === 429 || code === 'RequestTimeout') return this.#unreachable(said);
    return refused(`${this.archive} cannot be used (${said}). Check ${this.flag}, AWS_ENDPOINT_URL and AWS_REGION.`);
  }

  #unreachable(cause: string): ShoalError {
    const message = `${this.archive} cannot be reached (${cause}). If that lasts, check the store and AWS_ENDPOINT_URL.`;
    return new ShoalError('ARCHIVE_UNREACHABLE', 'halted', message);
  }
}

async function answerOf(response: IncomingMessage, rangeBytes: number): Promise<Answer> {
  const { statusCode: status = 0, headers } = response;
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const part of response) {
    parts.push(part);
    bytes += part.length;
    if (bytes > Math.max(MAX_ANSWER_BYTES, status === 206 ? rangeBytes : 0)) break;
  }
  const body = Buffer.concat(parts);
  return {
    status,
    headers,
    body,
    code: status === 206 ? undefined : /<Code>(\w{1,60})</.exec(body.toString('latin1'))?.[1],
  };
}

/** Throws where the bucket or the credentials are wrong. An outage is no reason not to start. */
export async function checkArchive(archive: string, env: NodeJS.ProcessEnv): Promise<void> {
  try {
    await new S3Bucket(archive, env).size('shoal.warc.gz');
  } catch (error) {
    if (codeOf(error) !== 'ARCHIVE_UNREACHABLE') throw error;
  }
}
