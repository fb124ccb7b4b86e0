// Collects a shop's prices with a plugin. Run it again to resume.   node examples/prices.js URL DIR
import { fileURLToPath } from 'node:url';
import { crawl, open } from 'shoal';

const [seeds, dir = 'shop'] = process.argv.slice(2);
const plugin = fileURLToPath(new URL('prices.plugin.js', import.meta.url));

for await (const page of crawl({ seeds, dir, plugin })) console.error(page.url);

// This includes the pages of earlier runs.
for await (const { url, data } of open(dir)) {
  if (data) console.log(JSON.stringify({ url, ...data }));
}
