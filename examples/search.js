// Asks a cluster, or a crawl that has ended, how far it is and what it has found.   node examples/search.js DIR WORDS
import { connect } from 'shoal';

const [dir, ...words] = process.argv.slice(2);
const cluster = await connect({ dir });
try {
  const { state, fetched, queued } = await cluster.status();
  console.log(`${state}: ${fetched} fetched, ${queued} queued`);
  for (const { url } of await cluster.search(words.join(' '))) console.log(url);
} finally {
  await cluster.close();
}
