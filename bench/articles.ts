// Usage: npx tsx bench/articles.ts DIR, with a folder as article-pages.ts describes.
// Prints what text and Markdown cost, and the main text's score. Every third page is held out: tune nothing on those.
import { pageMarkdown, pageText } from '../src/content/dom/page-text.js';
import { articlePages, articleScore } from './article-pages.js';

const [dir = '../shared/conformance/articles'] = process.argv.slice(2);
const pages = articlePages(dir);

const before = process.cpuUsage();
for (const page of pages) {
  pageText(page.body, page, {});
  pageMarkdown(page.body, page, 0, {});
}
const { user, system } = process.cpuUsage(before);
console.log(`text and Markdown: ${((user + system) / 1000 / pages.length).toFixed(1)} CPU ms a page`);

const heldOut = pages.filter((_, at) => at % 3 === 2);
const tunedOn = pages.filter((page) => !heldOut.includes(page));
for (const [name, some] of Object.entries({ all: pages, 'tuned on': tunedOn, 'held out': heldOut })) {
  const scores = Object.entries(await articleScore(dir, some)).map(([key, value]) => `${key} ${value.toFixed(3)}`);
  console.log(`${name} (${some.length} pages): ${scores.join(', ')}`);
}
