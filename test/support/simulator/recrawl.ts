// A second edition of the web, and a recrawl of everything once the first crawl has come to rest.
import type { Cluster } from './cluster.js';
import { revise, type Web } from './web.js';

/** Calls `next` once the catalog has begun the pass. */
export function beginRecrawl(cluster: Cluster, web: Web, next: () => void): void {
  cluster.world.log('RECRAWL');
  revise(cluster.world, web);
  cluster.servers.beginEdition();
  // An order that is given twice must not begin a second pass.
  cluster.order(async (catalog) => cluster.state?.plan.pass ?? catalog.recrawl({ pages: 'all', watch: false }), next);
}
