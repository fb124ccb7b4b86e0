// `make demo`: serves the site, crawls it, and says what to try next.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { serveDemoSite } from './serve.js';

const SHOAL = 'dist/bin/shoal.js';
const DIR = 'shoal-demo';

const site = await serveDemoSite();
const crawl = [SHOAL, 'crawl', site.url, '--assets', 'all', '--dir', DIR, '--fresh'];
console.log(`$ node ${crawl.join(' ')}\n`);
// No proxy could reach the site, which is on loopback.
const env = { ...process.env, no_proxy: '*' };
const [status] = await once(spawn(process.execPath, crawl, { stdio: 'inherit', env }), 'exit');
site.close();
process.exitCode = status ?? 1;

if (status === 0) {
  console.log('\nThe site is no longer served, but its copy is on disk. Try:');
  for (const [purpose, command] of [
    ['Every URL, and what became of it', 'pages'],
    ['The broken link, and where it was found', `show ${site.url}fish/kraken.html`],
    ['Why this page was not fetched', `show ${site.url}hatchery/`],
    ["A page's links", `links ${site.url}fish/`],
    ['A page, read back from the WARC file', `cat ${site.url}fish/herring.html`],
    ['Check the store against the WARC file', 'verify'],
  ]) {
    console.log(`\n  # ${purpose}\n  node ${SHOAL} ${command} --dir ${DIR}`);
  }
}
