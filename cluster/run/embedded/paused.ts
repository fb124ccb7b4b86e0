// A stopped crawl's catalog and shards, started for work that needs no request. The caller holds the directory's lock.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Catalog } from '../../../proto/generated/shoal/v1/catalog.js';
import type { Directory } from '../../directory/directory.js';
import { openState } from '../../directory/open-state.js';
import { Nodes } from './nodes.js';

const LOOK_EVERY_MS = 20;

export type PausedCrawl = Readonly<{
  catalog: Catalog;
  nodes: Nodes;
  /** Resolves once every seed and link has been offered and judged. */
  untilIdle(): Promise<void>;
  close(): Promise<void>;
}>;

export async function startPaused(directory: Directory): Promise<PausedCrawl> {
  const durable = await openState(directory);
  const { paused, ended } = durable.state;
  const nodes = new Nodes(directory, durable);
  const reports = () => [...nodes.shards.values()].map(({ node }) => node.report());

  async function close(): Promise<void> {
    try {
      await nodes.stop();
      const isIdle = reports().every(({ figures }) => !figures.byOutcome.QUEUED);
      // Only once the shards have stopped, which closed the first `DurableState`.
      const after = await openState(directory);
      await after.update((state) => {
        const isFinished = isIdle && (ended !== undefined || state.seeds.count === 0);
        return { ...state, paused, ended: ended?.stopReason ? ended : isFinished ? {} : undefined };
      });
      await after.close();
    } finally {
      await nodes.close();
    }
  }

  function hasSettled(): boolean {
    const { seeds, plan } = durable.state;
    const isDone = reports().every(({ working, planVersion }) => !working && planVersion === plan.version);
    return isDone && seeds.delivered === seeds.batches;
  }

  try {
    await nodes.openShards();
    await durable.update((state) => ({ ...state, paused: true }));
    const catalog = await nodes.start();
    async function untilIdle(): Promise<void> {
      const failures = [catalog.failed, ...[...nodes.shards.values()].map(({ node }) => node.ended)];
      let failure: Readonly<{ error: unknown }> | undefined;
      Promise.all(failures).catch((error: unknown) => {
        failure = { error };
      });
      while (!failure && !hasSettled()) await sleep(LOOK_EVERY_MS);
      if (failure) throw failure.error;
    }
    return { catalog: catalog.service, nodes, untilIdle, close };
  } catch (error) {
    await nodes.close();
    throw error;
  }
}
