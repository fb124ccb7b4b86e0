// What a client's orders do to the catalog's state.
import { isDeepStrictEqual } from 'node:util';
import type { HostPolicy, RecrawlOrder, Status } from '../../proto/generated/shoal/v1/catalog.js';
import { ShoalError } from '../../src/base/errors.js';
import { badSetting } from '../../src/base/refusal.js';
import type { Plan } from '../../src/rpc/membership.js';
import { mergeGiven } from '../../src/settings/resolve.js';
import type { Given } from '../../src/settings/settings.js';
import { compilePattern, isUrlPattern } from '../../src/web/scope/patterns.js';
import { withMember } from './moves.js';
import type { CatalogState, Member } from './state.js';

// These bear on when and how a URL is asked for, never on whether. A change of them needs no record judged again.
const UNSWEPT_SETTINGS: ReadonlySet<string> = new Set([
  ...['max-pages', 'max-time', 'max-bytes', 'min-free', 'delay', 'concurrency', 'host-concurrency', 'timeout'],
  ...['retries', 'contact', 'user-agent', 'archive', 'filter'],
  ...['drop-uploaded', 'warc-size', 'click', 'wait-for', 'max-scrolls', 'allow-post'],
]);
const BROWSER_SETTINGS = ['click', 'wait-for', 'allow-post'];
const PASS_KINDS = ['due', 'all', 'failed'] as const;
const POLICIES = ['crawl', 'read', 'block', 'default'];
// Policies travel with the plan to every shard.
const MAX_POLICIES = 5000;

export function configured(state: CatalogState, fresh: Given, retryUnreachable: boolean): CatalogState {
  const before = state.plan.given;
  const given = mergeGiven(before, fresh);
  if (given['drop-uploaded'] && !given.archive) {
    throw badSetting(
      '--drop-uploaded needs somewhere to upload to. Give --archive s3://BUCKET/PREFIX, or --no-drop-uploaded.',
    );
  }
  // `--render never` is an answer too: it turns the browser off for a crawl or a file that has these.
  const idle = given.render === undefined && BROWSER_SETTINGS.find((name) => [fresh[name] ?? []].flat().length > 0);
  if (idle) throw badSetting(`--${idle} works only in the browser. Add --render always, or --render auto.`);
  const changed = Object.keys({ ...before, ...given }).filter((name) => !isDeepStrictEqual(before[name], given[name]));
  if (changed.length === 0 && !retryUnreachable) return state;
  return replanned(state, { given }, retryUnreachable || changed.some((name) => !UNSWEPT_SETTINGS.has(name)));
}

/** --max-time counts from the start of each run. */
export function newRun(state: CatalogState, nowMs: number): CatalogState {
  return { ...state, runStartedAtMs: nowMs, ended: state.ended?.stopReason ? undefined : state.ended };
}

/** Where the shards of the last run listened. If this directory is a copy, the original's may listen there still. */
export function withoutAddresses(state: CatalogState): CatalogState {
  const members = Object.entries(state.members).map(([id, member]) => [id, { ...member, address: '' }]);
  return { ...state, members: Object.fromEntries(members) };
}

/** Begins a pass, or goes on with one of the same kind that was cut short. `soFar` is the crawl's status. */
export function recrawling(state: CatalogState, order: RecrawlOrder, nowMs: number, soFar: Status): CatalogState {
  const { watch, everyMs } = order;
  const pages = PASS_KINDS.find((kind) => kind === order.pages);
  if (!pages || (watch && everyMs === 0)) {
    const message = `A recrawl asks for one of: ${PASS_KINDS.join(', ')}. One that watches needs an interval above 0.`;
    throw new ShoalError('BAD_RECRAWL', 'input', message);
  }
  if (state.seeds.count === 0) {
    throw new ShoalError('NO_SEEDS', 'input', 'Nothing has been crawled yet. Begin with: shoal crawl URL');
  }
  const last = state.plan.pass;
  const isSame = last?.pages === pages && last.watch === watch && last.everyMs === everyMs;
  const goesOn = isSame && !state.recrawl?.isOver;
  const rechecksBefore = goesOn ? state.recrawl?.rechecksBefore : soFar.rechecks;
  const run = { ...newRun(state, nowMs), recrawl: { bytesBefore: soFar.bytes, rechecksBefore }, ended: undefined };
  if (goesOn) return run;
  return replanned(run, { pass: { id: state.plan.version + 1, pages, startedAtMs: nowMs, watch, everyMs } }, true);
}

/** `crawl` must come to an end, also where a --watch was the last to run. */
export function unwatched(state: CatalogState): CatalogState {
  const { pass } = state.plan;
  return pass?.watch ? replanned(state, { pass: { ...pass, watch: false } }, true) : state;
}

export function withPolicy(state: CatalogState, { host, policy }: HostPolicy): CatalogState {
  const name = host.replace(/^\*\./, '');
  const isHost = URL.canParse(`http://${name}/`) && new URL(`http://${name}/`).hostname === name;
  if (isUrlPattern(host)) compilePattern(host);
  if (!POLICIES.includes(policy) || !(isHost || isUrlPattern(host))) {
    const message = `A policy needs a host name in lower case or a URL pattern, and one of: ${POLICIES.join(', ')}.`;
    throw new ShoalError('BAD_POLICY', 'input', message);
  }
  const others = state.plan.policies.filter((other) => other.host !== host);
  const policies = policy === 'default' ? others : [...others, { host, policy }];
  if (policies.length > MAX_POLICIES) {
    const message = `A crawl has at most ${MAX_POLICIES} policies. Cover several hosts with one, as in *.example.com.`;
    throw new ShoalError('TOO_MANY_POLICIES', 'input', message);
  }
  return isDeepStrictEqual(policies, state.plan.policies) ? state : replanned(state, { policies }, true);
}

export function draining(state: CatalogState, id: string): CatalogState {
  const member = memberNamed(state, id);
  if (member.state === 'draining' || member.state === 'drained') return state;
  if (member.state !== 'active') throw badShard(`Shard ${id} is lost, so there is nothing to drain.`);
  if (!Object.entries(state.members).some(([other, { state }]) => other !== id && state === 'active')) {
    throw badShard(`Shard ${id} is the last one, so its ranges have nowhere to go. Add a shard first.`);
  }
  return withMember(state, id, { ...member, state: 'draining' });
}

export function forgotten(state: CatalogState, id: string): CatalogState {
  const member = memberNamed(state, id);
  if (member.state !== 'active' && member.state !== 'draining') return state;
  return withMember(state, id, { ...member, state: 'forgotten' });
}

function replanned(state: CatalogState, change: Partial<Plan>, needsSweep: boolean): CatalogState {
  const version = state.plan.version + 1;
  const sweepVersion = needsSweep ? version : state.plan.sweepVersion;
  return { ...state, plan: { ...state.plan, ...change, version, sweepVersion }, ended: undefined };
}

function memberNamed({ members }: CatalogState, id: string): Member {
  const member = Object.hasOwn(members, id) ? members[id] : undefined;
  if (member) return member;
  throw badShard(
    `There is no shard ${JSON.stringify(id)}. The shards are: ${Object.keys(members).join(', ') || 'none'}.`,
  );
}

const badShard = (message: string): ShoalError => new ShoalError('BAD_SHARD', 'input', message);
