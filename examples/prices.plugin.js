// Also works from the command line: shoal crawl URL --plugin examples/prices.plugin.js

/** @type {import('shoal').Plugin} */
export default {
  admit: (url) => !url.pathname.startsWith('/cart'),
  priority: (url) => (url.pathname.startsWith('/product/') ? 1 : 0),
  extract(page) {
    const price = page.select('.price');
    return price === undefined ? undefined : { name: page.select('h1'), price };
  },
};
