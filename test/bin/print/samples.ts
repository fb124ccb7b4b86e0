import { Writable } from 'node:stream';
import { Output } from '../../../bin/terminal/output.js';
import type { Status } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Page } from '../../../proto/generated/shoal/v1/reader.js';

/** A terminal if it has a width, and otherwise a pipe. */
export function screen(columns?: number, env: NodeJS.ProcessEnv = { NO_COLOR: '1' }) {
  let text = '';
  const stream = new Writable({
    write(chunk, _encoding, done) {
      text += chunk;
      done();
    },
  });
  return {
    output: new Output(Object.assign(stream, { isTTY: columns !== undefined, columns }), env),
    text: () => text,
  };
}

export function aPage(url: string, fields: Partial<Page> = {}): Page {
  const marks = { truncated: false, noindex: false, nofollow: false, inSitemap: false };
  const rest = { depth: 0, timings: {}, history: [], links: 0, attempts: 1, sortKey: url };
  return { url, outcome: 'FETCHED', ...marks, ...rest, ...fields };
}

export function aStatus(fields: Partial<Status> = {}): Status {
  const counts = { epoch: 1, fetched: 1, queued: 0, failed: 0, bytes: 5000, pages: 1, rate: 0, unrecorded: 0 };
  const seeds = { seeds: 1, firstSeeds: ['http://a.test/'], seedsFetched: 1 };
  const rest = { byOutcome: { FETCHED: 1 }, byStatus: {}, shards: [], openRequests: {}, movingRanges: 0 };
  return { state: 'finished', ...counts, ...seeds, ...rest, ...fields };
}

export async function* streamOf<Item>(items: Iterable<Item>): AsyncIterable<Item> {
  yield* items;
}
