// Follows a crawl from outside, across a restart of its catalog.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import { ShoalError } from '../../src/base/errors.js';
import type { Client } from './client.js';
import type { CrawlLocation } from './open.js';
import { hasEnded } from './status.js';

type WatchPorts = Readonly<{
  open(): Promise<Pick<Client, 'live' | 'status' | 'close'>>;
  nowMs(): number;
  /** The rest between two polls. */
  rest(): Promise<void>;
  onOutage(error: ShoalError): void;
}>;

// Long enough for a supervisor to start a catalog again.
const MAX_OUTAGE_MS = 30_000;

/** Yields the status again and again. The last one is finished or stopped. */
export async function* watchStatus(ports: WatchPorts): AsyncIterable<Status> {
  let outageSinceMs: number | undefined;
  for (; ; await ports.rest()) {
    let client: Awaited<ReturnType<WatchPorts['open']>> | undefined;
    try {
      // Opened anew after each failure, since the catalog may have another address, or the crawl may have ended.
      client = await ports.open();
      for (; ; await ports.rest()) {
        const status = await client.status();
        outageSinceMs = undefined;
        yield status;
        if (hasEnded(status)) return;
        if (!client.live) break; // It sees the directory as it was when opened.
      }
    } catch (error) {
      if (!(error instanceof ShoalError) || error.blame === 'input') throw error;
      if (outageSinceMs === undefined) ports.onOutage(error);
      outageSinceMs ??= ports.nowMs();
      if (ports.nowMs() - outageSinceMs >= MAX_OUTAGE_MS) throw error;
    } finally {
      await client?.close();
    }
  }
}

export function watchTarget(
  where: CrawlLocation,
  everyMs: number,
  note: (message: string) => void,
): AsyncIterable<Status> {
  return watchStatus({
    // The watch does its own waiting, and says so.
    open: async () => (await import('./open.js')).openClient(where, undefined, 0),
    nowMs: () => performance.now(),
    rest: () => sleep(everyMs),
    onOutage: ({ message }) => note(`${message} Trying again for ${MAX_OUTAGE_MS / 1000}s.`),
  });
}
