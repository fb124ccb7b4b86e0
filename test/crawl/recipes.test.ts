// Runs the recipes of docs/scraping.md, as they are written there, against the test shop.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import test from 'ava';
import { packageFile } from '../../src/base/package-file.js';
import { findBrowser } from '../../src/net/render/find-browser.js';
import { scratchDir } from '../support/scratch.js';
import { shoal, shoalHere } from '../support/shoal.js';
import { startShop } from '../support/shop.js';

// The pages are our own, and containers seldom allow the sandbox.
process.env.CHROMIUM_NO_SANDBOX = '1';

const section = /^## Recipes$(.*?)^## /ms.exec(readFileSync(packageFile('docs/scraping.md'), 'utf8'))?.[1] ?? '';
const recipes = [...section.matchAll(/^### (.+?)$.*?^```sh\nshoal (crawl .+?)\nshoal (export .+?)\n```/gms)];

const wordsOf = (line: string) => (line.match(/'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^'|'$/g, ''));

test('there are six recipes', (t) => {
  t.is(recipes.length, 6);
});

for (const [, title, crawl = '', exporting = ''] of recipes) {
  const run = crawl.includes('--render') && findBrowser() === undefined ? test.serial.skip : test.serial;
  run(`${title} gives the shop's 60 rows`, async (t) => {
    const shop = await startShop(t);
    const [dir, out] = [scratchDir(t), join(scratchDir(t), 'products.csv')];
    const here = (word: string) => (word === 'products.csv' ? out : word.replace('https://shop.example', shop.origin));

    const crawled = await shoal(...wordsOf(crawl).map(here), '--dir', dir, '--min-free', '1MB');
    t.is(crawled.code, 0, crawled.stderr);
    const { stderr } = await shoalHere(...wordsOf(exporting).map(here), '--dir', dir);
    t.is(stderr, `shoal: Wrote ${out}.\n`);

    const [head, ...lines] = readFileSync(out, 'utf8').trim().split('\r\n');
    t.is(head, 'url,name,price,link');
    t.deepEqual(
      lines.map((line) => line.slice(line.indexOf(',') + 1)).sort(),
      shop.products.map(({ name, price, url }) => `${name},${price},${url}`).sort(),
    );
  });
}
