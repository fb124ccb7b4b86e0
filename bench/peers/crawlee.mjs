// Crawlee's CheerioCrawler on the benchmark's work: follow same-host <a> links, obey robots.txt, store nothing.
import { readFileSync } from 'node:fs';
import { CheerioCrawler, Configuration, log } from '@crawlee/cheerio';

log.setLevel(log.LEVELS.OFF);
const crawler = new CheerioCrawler(
  {
    respectRobotsTxtFile: true,
    minConcurrency: 30,
    maxConcurrency: 100,
    maxRequestRetries: 0,
    useSessionPool: false,
    requestHandler: ({ enqueueLinks }) => enqueueLinks({ strategy: 'same-origin' }),
  },
  new Configuration({ persistStorage: false }),
);
await crawler.run(readFileSync(process.env.SEEDS, 'utf8').trim().split('\n'));
