// A simulator that passes proves little until it has been seen to fail. Each fault is planted in a prototype.
import test from 'ava';
import { PageQuota } from '../../shards/hosts/page-quota.js';
import { shardService } from '../../shards/service.js';
import { ShardNode } from '../../shards/shard.js';
import { Tenure } from '../../shards/tenure.js';
import { Outbox } from '../../shards/upkeep/outbox.js';
import { Transfer } from '../../shards/upkeep/transfer.js';
import { simulate } from '../support/simulator/simulate.js';
import type { TroubleName } from '../support/simulator/troubles.js';

const MAX_SEEDS = 200;

/** Gives the function that undoes it. */
function replace(target: object, name: string, change: (real: any) => PropertyDescriptor): () => void {
  const real = Object.getOwnPropertyDescriptor(target, name)!;
  Object.defineProperty(target, name, change(real.value));
  return () => Object.defineProperty(target, name, real);
}

/** Changes each shard's service, once it is open. */
function inService(change: (service: any, id: string) => void): () => void {
  return replace(ShardNode, 'open', (open) => ({
    value: async (ports: { id: string }) => {
      const node = await open(ports);
      change(node.service, ports.id);
      return node;
    },
  }));
}

/** The real method, on a frontier whose ledger says at once that all is committed. */
function answeringBeforeCommit(method: 'offer' | 'merge'): () => void {
  const services = new Map<string, any>();
  const undoOpen = inService((service, id) => services.set(id, service));
  const undoMap = replace(Transfer.prototype, 'mapChanged', (mapChanged) => ({
    value(this: any) {
      const { frontier } = this;
      const hasty = new Proxy(frontier, {
        get: (_, name) =>
          name === 'ledger' ? { committed: async () => {} } : (frontier[name].bind?.(frontier) ?? frontier[name]),
      });
      services.get(frontier.tenure.id)[method] = shardService({
        frontier: hasty,
        freeBytes() {},
        onRefusal() {},
      } as any)[method];
      mapChanged.call(this);
    },
  }));
  return () => {
    undoOpen();
    undoMap();
  };
}

const FAULTS: { title: string; plant(): () => void; kinds: TroubleName[]; codes: string[] }[] = [
  {
    title: 'acknowledging links before committing them',
    plant: () => answeringBeforeCommit('offer'),
    kinds: ['crash'],
    codes: ['WRONG_RESULT'],
  },
  {
    title: 'deleting a range before its target has committed it',
    plant: () => answeringBeforeCommit('merge'),
    kinds: ['add', 'crash', 'crash'],
    codes: ['WRONG_RESULT', 'REPEAT'],
  },
  {
    title: 'ignoring the lease',
    plant: () => replace(Tenure.prototype, 'leased', () => ({ get: () => true })),
    kinds: ['isolateAndForget'],
    codes: ['TWO_OPEN', 'SHORT_REST'],
  },
  {
    title: 'no rest after a takeover',
    plant: () => replace(Tenure.prototype, 'takenOverAtMs', () => ({ value: () => 0 })),
    kinds: ['crash'],
    codes: ['SHORT_REST'],
  },
  {
    title: 'finishing with a full outbox',
    plant: () => replace(Outbox.prototype, 'size', () => ({ get: () => 0 })),
    kinds: ['cutLink'],
    codes: ['ENDED_EARLY'],
  },
  {
    title: 'dropping the WARC files of a drained shard',
    plant: () =>
      inService((service) => {
        service.putFile = async () => ({ length: Number.MAX_SAFE_INTEGER });
      }),
    kinds: ['drain'],
    codes: ['BAD_CAPTURE'],
  },
  {
    title: 'fetching without quota',
    plant: () => replace(PageQuota.prototype, 'hasRoom', () => ({ get: () => true })),
    kinds: ['add'],
    codes: ['OVER_LIMIT'],
  },
];

for (const { title, plant, kinds, codes } of FAULTS) {
  test.serial(`the simulator catches ${title}`, async (t) => {
    const undo = plant();
    t.teardown(undo);
    let run = await simulate(1, kinds);
    while (!run.violation && run.seed < MAX_SEEDS) run = await simulate(run.seed + 1, kinds);
    t.log(`seed ${run.seed}: ${run.violation?.text}`);
    t.true(codes.includes(run.violation?.code ?? 'none'), run.violation?.code);
    undo();
    t.is((await simulate(run.seed, kinds)).violation, undefined, 'the same seed passes without the fault');
  });
}
