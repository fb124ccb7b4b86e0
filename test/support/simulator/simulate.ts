// One run: the seed makes a web, a cluster, its settings and its troubles, and the crawl runs until it has ended.
import { workingIds } from '../../../cluster/catalog/heartbeat-tracker.js';
import type { CatalogState } from '../../../cluster/catalog/state.js';
import { audit } from './audit.js';
import { Cluster, type Machine } from './cluster.js';
import { beginRecrawl } from './recrawl.js';
import { Servers } from './servers.js';
import { PLAIN_MOVES, TROUBLES, type TroubleName } from './troubles.js';
import { makeWeb, modelCrawl } from './web.js';
import { type Violation, World } from './world.js';

type Run = Readonly<{ seed: number; violation?: Violation; trace: readonly string[] }>;

/** The crawl runs to its end, or to --max-pages, or to its end and then through a recrawl. */
export type Course = 'whole' | 'limited' | 'recrawled';

const TROUBLED_MS = 15_000;
// Several times what the slowest run needs. The limit on steps finds a loop in which no time passes.
const MAX_RUN_MS = 300_000;
const MAX_STEPS = 300_000;

/** Without `kinds`, the seed picks them: a few kinds at a time meet each other more often than all at once would. */
export async function simulate(seed: number, kinds?: readonly TroubleName[], given?: Course): Promise<Run> {
  const world = new World(seed);
  const { pick, shuffled } = world.random;
  const web = makeWeb(world);
  const allKinds = Object.keys(TROUBLES) as TroubleName[];
  const chosen = kinds ?? (world.chance(0.15) ? PLAIN_MOVES : [pick(PLAIN_MOVES), ...shuffled(allKinds).slice(0, 4)]);
  const hasSettled = chosen.every((kind) => PLAIN_MOVES.includes(kind));
  const tuning = { diskMs: pick([1, 5, 40]), lostAfterMs: pick([2000, 3_600_000]) };
  const delay = pick([0, 1000, 1000]);
  const cluster = new Cluster(world, new Servers(world, web, hasSettled, delay), tuning);
  const course = given ?? pick<Course>(['whole', 'whole', 'limited', 'recrawled']);
  const maxPages = course === 'limited' ? world.between(3, 20) : undefined;
  const maxDepth = world.chance(0.25) ? world.between(2, 4) : undefined;
  const givenJson = JSON.stringify({
    scope: 'web',
    sitemaps: true,
    delay,
    'max-pages': maxPages,
    'max-depth': maxDepth,
  });
  let willRecrawl = course === 'recrawled';
  world.log(`${givenJson} ${JSON.stringify(tuning)}`);

  cluster.startCatalog();
  for (let count = world.between(1, 3); count > 0; count--) cluster.addShard();
  const addSeeds = (): void => {
    for (const url of web.seeds) cluster.order((catalog) => catalog.addSeeds({ urls: [url], allowPrivate: false }));
  };
  cluster.order((catalog) => catalog.configure({ givenJson, retryUnreachable: false }), addSeeds);
  planTroubles(cluster, chosen);
  operate(cluster);

  let expected = { web, fates: modelCrawl(web, maxDepth), maxPages };
  let isBetweenEditions = false;
  let audited: CatalogState | undefined;
  for (let steps = 0; !world.violation; steps++) {
    if (world.nowMs > MAX_RUN_MS || steps > MAX_STEPS) world.violate('STUCK', whyStuck(cluster));
    await world.step();
    const { state } = cluster;
    if (!state?.ended || new Set(state.seeds.first).size < web.seeds.length || !knowsOfLosses(cluster, state)) continue;
    if (isBetweenEditions || state.ended.stopReason === 'min-free') continue;
    if (state !== audited) await audit(cluster, state, expected);
    audited = state;
    if (cluster.pending > 0 || !allHaveJoined(cluster, state)) continue;
    if (!willRecrawl) break;
    willRecrawl = false;
    isBetweenEditions = true;
    beginRecrawl(cluster, web, () => {
      isBetweenEditions = false;
      planTroubles(cluster, chosen);
    });
    expected = { ...expected, fates: modelCrawl(web, maxDepth) };
  }
  return { seed, violation: world.violation, trace: world.trace };
}

function planTroubles(cluster: Cluster, kinds: readonly TroubleName[]): void {
  const { world } = cluster;
  const strike = (ids?: readonly string[]): void => {
    const kind = world.random.pick(kinds);
    const victim = world.random.pick(
      cluster.machines.filter(({ id, isGone }) => !isGone && (ids?.includes(id) ?? true)),
    );
    if (!victim) return;
    world.log(`TROUBLE ${kind} ${victim.id}`);
    TROUBLES[kind](cluster, victim);
  };
  let atMs = 0;
  for (let count = world.between(2, 7); count > 0; count--) {
    // Half come on the heels of another, in the middle of whatever that has set off.
    atMs = world.chance(0.5) ? atMs + world.between(0, 400) : world.between(0, TROUBLED_MS);
    cluster.later(atMs, strike);
  }
  // The moments around an answer are too short to be hit by chance, so some troubles lie in wait for them.
  let ambushes = 3;
  cluster.network.onAnswer = (method, from, to) => {
    if (!world.chance(method === 'offer' ? 0.04 : 0.15) || ambushes-- <= 0) return;
    cluster.later(world.between(0, 30), () => strike([from, to]));
  };
}

/** The operator, who gives up each machine that is gone, and adds one if none is left. */
function operate(cluster: Cluster): void {
  for (const { id, isGone } of cluster.machines) {
    if (isGone && cluster.state && workingIds(cluster.state).includes(id))
      cluster.order((catalog) => catalog.forget({ id }));
  }
  const isStaying = ({ id, isGone }: Machine) => !isGone && !cluster.state?.members[id]?.state.startsWith('drain');
  if (!cluster.machines.some(isStaying)) cluster.addShard();
  cluster.world.after(2000, () => operate(cluster));
}

/** Until the catalog has heard that a disk is gone, its word on the crawl is out of date. */
function knowsOfLosses({ machines, disks }: Cluster, state: CatalogState): boolean {
  const working = workingIds(state);
  return machines.every(
    ({ id, disk, isGone }) => !working.includes(id) || (!isGone && disks.get(state.members[id]!.disk) === disk),
  );
}

function allHaveJoined({ machines }: Cluster, state: CatalogState): boolean {
  return machines.every(({ id, isGone }) => isGone || state.members[id]?.state === 'active');
}

function whyStuck({ machines }: Cluster): string {
  const reports = machines.flatMap(({ node, isGone }) => (node && !isGone ? [node.report()] : []));
  const lines = reports.map(({ id, epoch, working, waiting, wantsPages, pageQuota, strays, released, figures }) =>
    JSON.stringify({
      id,
      epoch,
      working,
      waiting,
      wantsPages,
      pageQuota,
      strays,
      released: released.length,
      outbox: figures.outbox,
      ...figures.byOutcome,
    }),
  );
  return ['The crawl does not finish.', ...lines].join('\n');
}
