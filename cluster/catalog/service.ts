// What the catalog answers to clients. The same calls work on a directory where nothing runs.
import type { Catalog, Status } from '../../proto/generated/shoal/v1/catalog.js';
import { memoize } from '../../src/base/memoize.js';
import { describeSettings } from '../../src/settings/describe.js';
import { checkGiven, resolveSettings } from '../../src/settings/resolve.js';
import type { DurableState } from './durable-state.js';
import { logSeeds } from './seed-log.js';
import type { CatalogState } from './state.js';
import { gotNowhere, mapOf } from './status.js';
import { configured, draining, forgotten, newRun, recrawling, withPolicy } from './steering.js';

type Sources = Readonly<{
  state(): CatalogState;
  status(): Promise<Status>;
  /** Asked for only by calls that change something. */
  durable(): Promise<DurableState>;
  nowMs(): number;
}>;

// Each look-up of a page asks for the settings, and describing them costs more than the look-up.
const settingsView = memoize(({ given, policies }: CatalogState['plan']) => {
  const { stripParams, ignoreQuery, timeoutMs } = resolveSettings(given);
  const describedJson = JSON.stringify(describeSettings(given));
  return { describedJson, stripParams: [...stripParams], ignoreQuery, timeoutMs, policies: [...policies] };
});

export function catalogService(sources: Sources): Catalog {
  const update = async (change: (state: CatalogState) => CatalogState): Promise<Record<string, never>> => {
    await (await sources.durable()).update(change);
    return {};
  };
  return {
    getStatus: () => sources.status(),
    getMap: async () => mapOf(sources.state()),
    getSettings: async () => settingsView(sources.state().plan),

    async configure({ givenJson, retryUnreachable }) {
      const given = checkGiven(givenJson);
      return update((state) => newRun(configured(state, given, retryUnreachable), sources.nowMs()));
    },

    async addSeeds(batch) {
      const durable = await sources.durable();
      // A seed's own host is asked anew when the seed reaches it. But the fault may lie at the end of a redirect.
      const { ended, seeds } = durable.state;
      if (ended && seeds.count > 0 && gotNowhere(await sources.status()))
        await update((state) => configured(state, {}, true));
      // A cluster may have stood idle for days, and that must not count against --max-time.
      await durable.update((state) => (ended || state.seeds.count === 0 ? newRun(state, sources.nowMs()) : state));
      await logSeeds(durable, batch);
      return {};
    },

    async recrawl(order) {
      const soFar = await sources.status();
      return update((state) => recrawling(state, order, sources.nowMs(), soFar));
    },

    pause: () => update((state) => ({ ...state, paused: true })),
    resume: () => update((state) => ({ ...(state.ended ? newRun(state, sources.nowMs()) : state), paused: false })),
    setPolicy: (policy) => update((state) => withPolicy(state, policy)),
    drain: ({ id }) => update((state) => draining(state, id)),
    forget: ({ id }) => update((state) => forgotten(state, id)),
  };
}
