// One shop, whose 60 products are served in the six ways of docs/scraping.md.
import { text } from 'node:stream/consumers';
import type { ExecutionContext } from 'ava';
import { type Handler, type Routes, type Site, startSite } from './site.js';

export type Product = Readonly<{ id: number; name: string; price: number; url: string; tags: string[] }>;
export type Shop = Site & Readonly<{ products: readonly Product[] }>;

const KINDS = ['Anchor', 'Buoy', 'Café net', 'Rope & hook', '<Oar>'];
const PAGES = [1, 2, 3];
const PER_PAGE = 20;

const escaped = (words: string) => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');
const json = (value: unknown) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });
const html = (body: string) => `<!doctype html><meta charset=utf-8><title>Shop</title><h1>Shop</h1>${body}`;

const card = ({ id, name, price, tags }: Product) => `
  <li class=product data-id=${id}>
    <a href="/products/${id}"><h2>
      ${escaped(name)}
    </h2></a>
    <span class=price>${price}</span> ${tags.map((tag) => `<span class=tag>${tag}</span>`).join(' ')}
  </li>`;

/** Twenty products are 3,000 px high. `load` fetches a page of the API, and `show` adds its products. */
const app = (markup: string, script: string) =>
  html(`<style>.product { height: 150px; overflow: hidden }</style><ul id=list></ul>${markup}
  <template id=card><li class=product><a><h2></h2></a><span class=price></span></li></template>
  <script>
    const list = document.querySelector('#list');
    const load = async (url, options) => (await fetch(url, options)).json();
    function show({ items, next }) {
      for (const { name, price, url } of items) {
        const card = document.querySelector('#card').content.cloneNode(true);
        card.querySelector('h2').textContent = name;
        card.querySelector('.price').textContent = price;
        card.querySelector('a').href = url;
        list.append(card);
      }
      return next;
    }
    ${script}
  </script>`);

const APPS: Routes = {
  '/more': app(
    '<button class=more>Load more</button>',
    `const button = document.querySelector('.more');
    let next = '/api/products';
    button.onclick = async () => {
      button.disabled = true;
      next = show(await load(next));
      button.disabled = false;
      if (!next) button.remove();
    };
    button.onclick();`,
  ),
  '/scroll': app(
    '<div id=end style="height: 1px"></div>',
    `const end = document.querySelector('#end');
    let next = '/api/products';
    const observer = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && more());
    async function more() {
      observer.unobserve(end);
      next = show(await load(next));
      if (next) observer.observe(end);
    }
    more();`,
  ),
  '/app': app(
    '<nav></nav>',
    `async function route() {
      const page = Number(location.hash.split('/')[2] ?? 1);
      const answer = await load('/api/products?page=' + page);
      list.replaceChildren();
      document.querySelector('nav').innerHTML = show(answer) ? '<a href="#/page/' + (page + 1) + '">Next</a>' : '';
    }
    addEventListener('hashchange', route);
    route();`,
  ),
  '/search': app(
    '',
    `const headers = { 'content-type': 'application/json', 'x-api-key': 'shop' };
    load('/api/search', { method: 'POST', headers, body: JSON.stringify({ limit: 60 }) }).then(show);`,
  ),
};

export async function startShop(t: ExecutionContext): Promise<Shop> {
  const routes: Routes = { ...APPS };
  const site = await startSite(t, routes);
  const products = Array.from({ length: PAGES.length * PER_PAGE }, (_, at): Product => {
    const id = at + 1;
    const name = `${KINDS[at % KINDS.length]} ${id}`;
    return {
      id,
      name,
      price: Number(`${id}.95`),
      url: site.url(`/products/${id}`),
      tags: ['new', 'sale'].slice(0, id % 3),
    };
  });
  for (const product of products) routes[`/products/${product.id}`] = html(`<p>${escaped(product.name)}</p>`);
  for (const page of PAGES) {
    const items = products.slice((page - 1) * PER_PAGE, page * PER_PAGE);
    const next = page < PAGES.length ? `?page=${page + 1}` : undefined;
    const listing = html(`<ul>${items.map(card).join('')}</ul>${next ? `<a rel=next href="${next}">Next</a>` : ''}`);
    for (const query of [`?page=${page}`, ...(page === 1 ? [''] : [])]) {
      routes[`/catalog${query}`] = listing;
      routes[`/api/products${query}`] = json({ items, next: next ? `/api/products${next}` : null });
    }
  }
  const search: Handler = async (request) => {
    if (request.method !== 'POST') return { status: 405 };
    if (request.headers['x-api-key'] !== 'shop') return { status: 403 };
    const limit = Number(/^\{"limit":(\d+)\}$/.exec(await text(request))?.[1]);
    return limit > 0 ? json({ items: products.slice(0, limit), next: null }) : { status: 400 };
  };
  routes['/api/search'] = search;
  return { ...site, products };
}
