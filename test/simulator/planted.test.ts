// A simulator that passes proves little until it has been seen to fail. Each fault is planted in a prototype.
import test from 'ava';
import { Outbox } from '../../shards/frontier/outbox.js';
import { RangeOwnership } from '../../shards/frontier/range-ownership.js';
import { FileTransfer } from '../../shards/membership/file-transfer.js';
import { Member } from '../../shards/membership/member.js';
import { RangeTransfer } from '../../shards/membership/range-transfer.js';
import type { ShardPorts } from '../../shards/ports.js';
import { shardService } from '../../shards/service.js';
import { ShardNode } from '../../shards/shard.js';
import { CommitNote } from '../../shards/store/commit-note.js';
import { PageQuota } from '../../shards/visit/page-quota.js';
import type { Files } from '../../src/ports/files.js';
import type { Plan, ShardBus } from '../../src/rpc/membership.js';
import { type Course, simulate } from '../support/simulator/simulate.js';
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

function inFiles(change: (files: Files) => Partial<Files>): () => void {
  return replace(ShardNode, 'open', (open) => ({
    value: (ports: ShardPorts) => open({ ...ports, files: { ...ports.files, ...change(ports.files) } }),
  }));
}

/** Changes each plan on its way to a shard. */
function inPlans(change: (plan: Plan) => Plan): () => void {
  return replace(ShardNode, 'open', (open) => ({
    value(ports: ShardPorts) {
      const beat: ShardBus['beat'] = async (heartbeat) => {
        const reply = await ports.bus.beat(heartbeat);
        return reply?.kind === 'lease' && reply.plan ? { ...reply, plan: change(reply.plan) } : reply;
      };
      return open({ ...ports, bus: { ...ports.bus, beat } });
    },
  }));
}

/** The real method, with a write buffer that says at once that all is committed. */
function answeringBeforeCommit(method: 'offer' | 'merge'): () => void {
  const services = new Map<string, any>();
  const undoOpen = inService((service, id) => services.set(id, service));
  const undoMap = replace(RangeTransfer.prototype, 'mapChanged', (mapChanged) => ({
    value(this: any) {
      const { frontier, ownership } = this.parts;
      services.get(ownership.id)[method] = shardService({
        frontier,
        ownership,
        rules: frontier.parts.rules,
        writeBuffer: { committed: async () => {} },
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

const FAULTS: { title: string; plant(): () => void; kinds: TroubleName[]; course?: Course; codes: string[] }[] = [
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
    plant: () => replace(RangeOwnership.prototype, 'leased', () => ({ get: () => true })),
    kinds: ['isolateAndForget'],
    codes: ['TWO_OPEN', 'SHORT_REST'],
  },
  {
    title: 'no rest after a takeover',
    plant: () => replace(RangeOwnership.prototype, 'takenOverAtMs', () => ({ value: () => 0 })),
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
    course: 'limited',
    codes: ['OVER_LIMIT'],
  },
  {
    title: 'charging for pages that were lost',
    plant: () =>
      replace(Member.prototype, 'report', (report) => ({
        value(this: Member) {
          const beat = report.call(this);
          return { ...beat, figures: { ...beat.figures, keptPages: undefined } };
        },
      })),
    kinds: ['add', 'destroy'],
    course: 'limited',
    codes: ['UNDER_LIMIT'],
  },
  {
    title: 'taking a write to a full disk for done',
    plant: () => inFiles((files) => ({ append: (name, chunks) => files.append(name, chunks).catch(() => {}) })),
    kinds: ['fullDisk'],
    codes: ['BAD_CAPTURE', 'NODE_FAILED'],
  },
  {
    title: 'trusting the length of a copy after a power cut',
    plant: () =>
      replace(FileTransfer.prototype, 'load', (load) => ({
        value(this: any) {
          this.writeBuffer.meta.mark({ receiving: undefined });
          return load.call(this);
        },
      })),
    kinds: ['drain', 'powerCut'],
    codes: ['BAD_CAPTURE'],
  },
  {
    title: 'noting a commit before it is made',
    plant: () =>
      replace(CommitNote.prototype, 'committed', (committed) => ({
        value(this: CommitNote, meta: any) {
          committed.call(this, { ...meta, commit: meta.commit + 1 });
        },
      })),
    kinds: ['crash'],
    codes: ['UNSOUND'],
  },
  {
    title: 'a recrawl of everything that asks only for what is due',
    plant: () => inPlans((plan) => ({ ...plan, pass: plan.pass && { ...plan.pass, pages: 'due' } })),
    kinds: ['add'],
    course: 'recrawled',
    codes: ['STALE'],
  },
  {
    title: 'keeping to a delay that has been raised',
    plant: () => inPlans((plan) => ({ ...plan, given: { ...plan.given, delay: 1000 } })),
    kinds: ['slowDown'],
    codes: ['SHORT_REST'],
  },
];

for (const { title, plant, kinds, course, codes } of FAULTS) {
  test.serial(`the simulator catches ${title}`, async (t) => {
    const undo = plant();
    t.teardown(undo);
    let run = await simulate(1, kinds, course);
    while (!run.violation && run.seed < MAX_SEEDS) run = await simulate(run.seed + 1, kinds, course);
    t.log(`seed ${run.seed}: ${run.violation?.text}`);
    t.true(codes.includes(run.violation?.code ?? 'none'), run.violation?.code);
    undo();
    t.is((await simulate(run.seed, kinds, course)).violation, undefined, 'the same seed passes without the fault');
  });
}
