// Prints the title of each page of a site.   node examples/titles.js https://example.com/
import { crawl } from 'shoal';

for await (const page of crawl({ seeds: process.argv[2], maxPages: 100, assets: 'none' })) {
  // JSON keeps a title's control characters from the terminal.
  console.log(JSON.stringify({ url: page.url, title: page.title, links: page.links.length }));
}
