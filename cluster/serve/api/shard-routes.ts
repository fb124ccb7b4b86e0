// The route that helps a shard which keeps restarting.
import { refusal } from './problem.js';
import type { ApiRequest, Route, Served } from './route.js';
import { text } from './schemas.js';

const MAX_ID_CHARS = 100;

export const SHARD_ROUTES: Readonly<Record<string, Route>> = {
  'POST /shards/drain': {
    id: 'drainShard',
    summary: "Move a shard's work to the others, and retire it",
    body: { type: 'object', required: ['id'], properties: { id: text } },
    reply: { type: 'object', required: ['draining'], properties: { draining: text } },
    answer: drain,
  },
};

async function drain({ access }: Served, { body: { id } }: ApiRequest) {
  if (typeof id !== 'string' || id.length > MAX_ID_CHARS)
    throw refusal('BAD_SHARD', 'Give a shard, as in {"id": "shard-2"}.');
  await access.write(({ catalog }) => catalog.drain({ id }));
  return { draining: id };
}
