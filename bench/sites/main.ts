// Writes the sites of one kind into a folder for bench/serve, and prints what they are.
// Usage: main.ts manuals OUT COPIES
//        main.ts news OUT PAGES ARTICLES
import { writeManuals } from './manuals.js';
import { writeNews } from './news.js';
import { savedPages } from './saved-pages.js';

const [kind, out = '', count, articles = ''] = process.argv.slice(2);

try {
  if (kind === 'manuals') {
    writeManuals(out, Number(count));
    console.log(`Manuals: three sites, in ${count} ${count === '1' ? 'copy' : 'copies'}.`);
  } else {
    const pages = savedPages(articles);
    writeNews(out, Number(count), pages);
    console.log(`News: three sites of ${count} pages, made from ${pages.length} saved pages.`);
  }
} catch (error) {
  console.error((error as Error).message);
  process.exitCode = 1;
}
