// A host's state in words, and the action that helps. The Overview shows these too.
import type { Host, Status } from './answers.js';
import { get, send } from './api.js';
import { type Child, html } from './dom.js';
import { route } from './place.js';
import { remedy, timeSpan } from './remedy.js';
import { count, label, moment } from './words.js';

export type HostNow = Host & {
  condition: string;
  waitsFor: string | null;
  since: string | null;
  waitedMs: number | null;
  action: 'block' | 'unblock' | 'retry' | null;
  blockedBy: string | null;
};

/** As the list's `condition`, it gives the hosts that a running crawl waits for. */
export const AWAITED = 'asking,resting,held,slowed,parked';

const STATES: Readonly<Record<string, readonly [title: string, tone: string, about?: string]>> = {
  ready: ['Ready', 'good', 'It is next in line to be asked.'],
  asking: ['Being asked', 'plain'],
  held: ['Taking turns', 'plain'],
  slowed: ['Failing', 'warn'],
  parked: ['Keeps failing', 'warn'],
  'given-up': ['Given up', 'bad'],
  failed: ['Failed', 'bad'],
  blocked: ['Blocked', 'bad'],
  done: ['Done', 'good', 'Nothing of it is queued.'],
};

export function hostBadge({ condition, action, pages, reason }: HostNow): Child {
  if (condition === 'done' && pages === 0 && reason) return html('span', { class: 'badge warn' }, 'No pages');
  const hangs = condition === 'asking' && action === 'block';
  const [title, tone] = hangs ? ['Slow to answer', 'warn'] : (STATES[condition] ?? [label(condition), 'plain']);
  return html('span', { class: `badge ${tone}` }, title);
}

/** How long the rest of its queue takes at this pace. */
function outlook({ waitsFor, queued, since, nextAt }: HostNow): string | false {
  if (waitsFor !== 'crawl-delay' || !since || !nextAt) return false;
  const takes = timeSpan(queued * (Date.parse(nextAt) - Date.parse(since)));
  const queue = queued > 1 ? `Its ${count(queued)} queued URLs will take ${takes}. ` : '';
  return `${queue}Only the site's owner can shorten that.`;
}

export function hostWhy(host: HostNow): string {
  const { condition, reason, since, waitedMs, nextAt } = host;
  if (condition === 'waiting') return 'It has URLs queued, and the crawl is not running.';
  const waited = waitedMs !== null && waitedMs >= 1000 && `Waiting for ${timeSpan(waitedMs)}.`;
  const failed = waitedMs === null && since && `Since ${moment(since)}.`;
  // By the server's clock where it can be told, since this one may differ.
  const nowMs = since && waitedMs !== null ? Date.parse(since) + waitedMs : Date.now();
  const toGoMs = nextAt ? Date.parse(nextAt) - nowMs : 0;
  const next = toGoMs >= 1000 && `Next request in ${timeSpan(toGoMs)}.`;
  return [reason ?? STATES[condition]?.[2], outlook(host), waited, failed, next].filter(Boolean).join(' ');
}

async function retryFailed(): Promise<void> {
  const { latestRecrawl: last } = await get<Status>('/status');
  // A new pass would take the place of the one under way.
  if (last && !last.isOver && last.pages !== 'failed')
    throw new Error('Pages are already being asked for again. Let that finish first.');
  await send('POST', '/recrawl', { failed: true });
}

export function hostAction({ host, condition, action, blockedBy }: HostNow, onDone: (news: string) => void): Child {
  if (condition === 'waiting') return html('a', { href: route('') }, 'See how to resume');
  const setPolicy = (subject: string, policy: string, news: string) => () =>
    send('PUT', '/policies', { host: subject, policy }).then(() => onDone(news));
  if (action === 'block') return remedy('Block', `Block ${host}`, setPolicy(host, 'block', `${host} is blocked.`));
  if (blockedBy !== null)
    return remedy('Unblock', `Unblock ${blockedBy}`, setPolicy(blockedBy, 'default', `${blockedBy} is unblocked.`));
  const retry = () => retryFailed().then(() => onDone('All that failed is being tried again.'));
  return action === 'retry' && remedy('Try again', `Try again: ${host}`, retry);
}
