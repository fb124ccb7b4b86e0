// The shards that need looking after, each with the action that helps. The Overview shows these too.
import type { Shard, Status } from './answers.js';
import { send } from './api.js';
import { type Child, html } from './dom.js';
import { remedy } from './remedy.js';
import { count } from './words.js';

const warning = (...parts: Child[]): Child => html('p', { class: 'notice warn' }, parts);

export function shardWarnings(status: Status): Child[] {
  return status.shards.flatMap((shard) => {
    if (shard.keepsRestarting) return [restarting(shard, status)];
    if (shard.state !== 'silent') return [];
    return [warning(`${shard.id} does not answer, and its sites wait for it. Have its machine looked at.`)];
  });
}

function restarting({ id, state, restarts }: Shard, status: Status): Child {
  const news = `${id} keeps restarting: ${count(restarts)} times so far. Nothing is lost, but its sites are crawled slowly. Its machine may be short of memory. `;
  if (state === 'draining') return warning(news, 'Its work is moving to the other shards.');
  if (status.shards.some((other) => other.state === 'up' && !other.keepsRestarting)) {
    const drain = async () =>
      confirm(`Move all the work of ${id} to the other shards, and retire it?`) &&
      send('POST', '/shards/drain', { id });
    return warning(news, remedy('Move its work', `Move its work: ${id}`, drain));
  }
  const pause = 'Pause until it is mended';
  return warning(news, status.state === 'running' && remedy(pause, pause, () => send('POST', '/pause')));
}
