// A crawl as one WACZ 1.1.1 file: its records, their index, a list of pages, and the hash of each.
import { createHash, randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import type { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { gzipSync } from 'node:zlib';
import { makeZip } from 'client-zip';
import type { Capture, Page, RecordHead } from '../../../proto/generated/shoal/v1/reader.js';
import { VERSION } from '../../../src/base/version.js';
import { emptiedRevisit, warcinfoMember } from '../../../src/warc/records.js';
import { literalSurtOf } from '../../../src/warc/surt.js';
import type { Client } from '../../client/client.js';
import { isNotModified, RecordIndex } from './record-index.js';
import type { ScriptFilter } from './script-answers.js';

type Pieces = AsyncIterable<Buffer | string> | Iterable<string>;
type Resource = Readonly<{ name: string; path: string; hash: string; bytes: number }>;

const WARC = 'data.warc.gz';
const INDEX = 'index.cdx.gz';
const SOFTWARE = `shoal/${VERSION}`;
// It seeks a revisit's original from that one's exact time on, and would miss one whose time was cut to the second.
const REPLAY_WEB_PAGE = { keyOf: literalSurtOf, timeDigits: 17 };

/** Leaves `out` open. */
export async function writeWacz(
  client: Client,
  chosen: AsyncIterable<Page>,
  out: Writable,
  scripts?: ScriptFilter,
): Promise<void> {
  const index = new RecordIndex(client, REPLAY_WEB_PAGE);
  try {
    await index.choose(chosen, scripts);
    const [seed] = (await client.status()).firstSeeds;
    await pipeline(makeZip(files(index, seed ? `Crawl of ${seed}` : 'Crawl', new Date())), out, { end: false });
  } finally {
    index.close();
  }
}

/** The zip writer stores them uncompressed, as WACZ wants, and asks for each only when the one before is written. */
async function* files(index: RecordIndex, title: string, created: Date) {
  const file = (name: string, input: string | AsyncIterable<Buffer>) => ({
    name,
    input,
    lastModified: created,
    mode: 0o644,
  });
  const resources: Resource[] = [];
  const blocks = [`!meta 0 ${JSON.stringify({ format: 'cdxj-gzip-1.0', filename: INDEX })}\n`];
  const contents = {
    [`archive/${WARC}`]: warc(index, created),
    [`indexes/${INDEX}`]: gzippedIndex(index, blocks),
    'indexes/index.idx': blocks,
    'pages/pages.jsonl': pages(index),
  };
  for (const [path, pieces] of Object.entries(contents)) {
    const input = hashed(path, pieces, resources);
    try {
      yield file(path, input);
    } finally {
      // Where the output fails, the writer leaves its input open, and with it a call to a shard.
      await input.return();
    }
  }
  const about = { profile: 'data-package', wacz_version: '1.1.1', title, created, software: SOFTWARE };
  const manifest = JSON.stringify({ ...about, resources }, null, 2);
  yield file('datapackage.json', manifest);
  yield file('datapackage-digest.json', JSON.stringify({ path: 'datapackage.json', hash: sha256(manifest) }));
}

async function* warc(index: RecordIndex, created: Date): AsyncIterable<Buffer> {
  const info = warcinfoMember(randomUUID(), WARC, created.getTime(), { software: SOFTWARE });
  yield info;
  let offset = info.length;
  for await (const part of index.records(true)) {
    const { head, bytes } = part.head && isNotModified(part.head) ? replayable(part.head, part.bytes) : part;
    if (head) index.addLine({ ...head, capture: { ...(head.capture as Capture), file: WARC, offset } }, part.postQuery);
    offset += bytes.length;
    yield bytes;
  }
}

/** A viewer would serve a 304's own status and headers, so the copy of its record has neither. */
function replayable(head: RecordHead, firstPart: Buffer): { head: RecordHead; bytes: Buffer } {
  const capture = head.capture as Capture;
  const member = emptiedRevisit(firstPart.subarray(0, capture.length));
  return {
    head: { ...head, capture: { ...capture, status: 200, length: member.length } },
    bytes: Buffer.concat([member, firstPart.subarray(capture.length)]),
  };
}

/** Each block is a gzip member with a line in `blocks`, so that a viewer fetches only the block that it needs. */
async function* gzippedIndex(index: RecordIndex, blocks: string[]): AsyncIterable<Buffer> {
  let offset = 0;
  for await (const lines of index.lines()) {
    const member = gzipSync(lines);
    // Copied, since a slice would keep its whole block in memory.
    const firstKey = Buffer.from(lines.slice(0, lines.indexOf(' {'))).toString();
    blocks.push(`${firstKey} ${JSON.stringify({ offset, length: member.length, digest: sha256(member) })}\n`);
    offset += member.length;
    yield member;
  }
  if (offset === 0) yield gzipSync('');
}

async function* pages(index: RecordIndex): AsyncIterable<string> {
  yield `${JSON.stringify({ format: 'json-pages-1.0', id: 'pages', title: 'All Pages' })}\n`;
  yield* index.pages();
}

async function* hashed(path: string, pieces: Pieces, resources: Resource[]): AsyncGenerator<Buffer, void> {
  const hash = createHash('sha256');
  let bytes = 0;
  for await (const piece of pieces) {
    hash.update(piece);
    bytes += Buffer.byteLength(piece);
    yield typeof piece === 'string' ? Buffer.from(piece) : piece;
  }
  resources.push({ name: posix.basename(path), path, hash: `sha256:${hash.digest('hex')}`, bytes });
}

const sha256 = (data: Buffer | string): string => `sha256:${createHash('sha256').update(data).digest('hex')}`;
