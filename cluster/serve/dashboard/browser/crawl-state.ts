// A crawl's state in a word or two, and the answers that list crawls.
import type { Status } from './answers.js';
import { type Child, html } from './dom.js';

/** The directory's own crawl has no `id`. Without a `status`, `problem` says why. */
export type Crawl = Readonly<{
  id: string | null;
  name: string;
  createdAt: string | null;
  status: Status | null;
  problem: { detail: string } | null;
}>;
export type Crawls = Readonly<{ items: Crawl[]; own: Crawl; maxRunning: number; canCreate: boolean }>;

const STATES = {
  empty: ['Not started', 'plain'],
  starting: ['Starting', 'plain'],
  waiting: ['Waiting its turn', 'plain'],
  running: ['Running', 'good'],
  paused: ['Paused', 'warn'],
  limit: ['Stopped at a limit', 'warn'],
  stopped: ['Stopped', 'warn'],
  nothing: ['Nothing fetched', 'bad'],
  seedless: ['Start address failed', 'warn'],
  finished: ['Finished', 'good'],
  unknown: ['No answer', 'bad'],
} as const;
export type State = keyof typeof STATES;

export function stateOf({ state, stopReason, pending, seeds, seedsFetched, fetched }: Status): State {
  if (pending) return pending;
  if (state === 'paused') return state;
  if (seeds === 0 && fetched === 0) return 'empty';
  if (state === 'running') return state;
  if (state === 'stopped') return stopReason?.startsWith('max-') ? 'limit' : 'stopped';
  if (fetched === 0) return 'nothing';
  return seeds > 0 && seedsFetched === 0 ? 'seedless' : 'finished';
}

export const stateBadge = (state: State): Child =>
  html('span', { class: `badge ${STATES[state][1]}` }, STATES[state][0]);

/** An empty directory has a crawl too, which nobody has asked for. A cluster has shards before it has seeds. */
export const isOwnInUse = ({ own: { status }, canCreate }: Crawls): boolean =>
  !canCreate || !status || status.seeds > 0 || status.shards.length > 0;
