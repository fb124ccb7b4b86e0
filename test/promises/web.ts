// The web that the kept directories were crawled from. A resumed one meets it again, so pages may only be added.
//
// Its URLs have a fixed port, but their names lead to a loopback address that each run picks anew, so no two runs clash.
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import { gzipSync } from 'node:zlib';
import { startDnsServer } from '../support/dns-server.js';

export const PORT = 18471;
export const TLS_PORT = PORT + 1;
const CLOSED_PORT = PORT + 2;
/** Holds every address that `startWeb` picks, but not that of private.test. */
export const NET = '127.128.0.0/9';

export const at = (name: string, path = '/') => `http://${name}.test:${PORT}${path}`;
export const SEEDS = [
  ...['shop', 'blog', 'wiki', 'news', 'sulky', 'nowhere'].map((name) => at(name)),
  `http://refusing.test:${CLOSED_PORT}/`,
  `https://forged.test:${TLS_PORT}/`,
];

type Reply = { status?: number; headers?: Record<string, string>; body?: string | Buffer };
type Route = Reply | ((response: ServerResponse) => void);

const links = (...hrefs: string[]) => hrefs.map((href) => `<a href="${href}">To ${href.slice(0, 30)}</a>`).join(' ');
const page = (title: string, body = '', head = ''): Reply => ({
  body: `<!doctype html><html lang="en"><title>${title}</title>${head}<main><h1>${title}</h1><p>${body}</p></main>`,
});
const typed = (type: string, body: string | Buffer): Reply => ({ headers: { 'content-type': type }, body });
const redirect = (status: number, location: string): Reply => ({ status, headers: { location } });
const count = (length: number) => Array.from({ length }, (_, index) => index + 1);
const ESSAY = count(60)
  .map((n) => `Shoal number ${n} swims past the reef.`)
  .join(' ');

// biome-ignore format: a list of paths
const SHOP_LINKS = [
  '/herring', '/herring#price', '/herring#absent', '/herring?utm_source=mail', '/cod', '/sprat', '/same', '/essay',
  '/essay-copy', '/moved', '/meta', '/loop', '/hop/1', '/missing', '/broken', '/secret/plans', '/cart/1', '/huge',
  '/cut', '/garbled', '/slow', '/packed', '/latin', '/café', '/noindex', '/rude', '/manual.pdf', '/notes.txt', '/deep/1',
  '/a/a/a/a/a/', `/long/${'x'.repeat(200)}`, '/plugin/refused', '/plugin/thrown', at('blog', '/post/1'), at('elsewhere'),
];

/** The second edition changes, removes and adds pages. */
function routesOf(edition: number): Record<string, Route> {
  const assets = [at('shop', '/shop.js'), at('private', '/a.js'), at('blocked', '/b.js')];
  const head = `<link rel="stylesheet" href="/shop.css">${assets.map((src) => `<script src="${src}"></script>`).join('')}`;
  const more = '<a rel="nofollow" href="/unvouched">Advert</a> <img src="/logo.png" alt="Logo">';
  const shop: Record<string, Route> = {
    '/robots.txt': typed('text/plain', `User-agent: *\nDisallow: /secret\nSitemap: ${at('shop', '/map.xml')}\n`),
    '/map.xml': typed('application/xml', `<urlset><url><loc>${at('shop', '/orphan')}</loc></url></urlset>`),
    '/': page('The fish shop', `${links(...SHOP_LINKS)} ${more}`, head),
    '/shop.css': typed('text/css', 'main { background: url(/sea.png) }'),
    '/shop.js': typed('text/javascript', 'void 0;'),
    '/orphan': page('Orphan'),
    '/herring': page('Herring', `<b id="price">${edition + 2} euros</b> for a pickled herring. ${links('/')}`),
    '/cod': edition === 1 ? page('Cod', 'Salted cod.') : { status: 410 },
    '/sprat': page('Sprat', `Smoked sprat. ${edition === 1 ? '' : links('/new')}`),
    '/new': page('New', links(...count(6).map((n) => `/new/${n}`))),
    ...Object.fromEntries(count(6).map((n) => [`/new/${n}`, page(`Novelty ${n}`, 'Fresh mackerel.')])),
    '/same': { ...page('Same', 'It never changes.'), headers: { etag: '"same"' } },
    '/essay': page('Essay', ESSAY),
    '/essay-copy': page('Essay', ESSAY),
    '/moved': redirect(301, '/herring#price'),
    '/meta': page('Refresh', '', '<meta http-equiv="refresh" content="0; url=/sprat#top">'),
    '/loop': redirect(302, '/loop'),
    ...Object.fromEntries(count(5).map((n) => [`/hop/${n}`, redirect(307, `/hop/${n + 1}`)])),
    '/broken': { status: 500, body: 'Broken' },
    '/huge': page('Huge', 'Whale. '.repeat(4000)),
    '/cut': (response) => response.writeHead(200, { 'content-length': 900 }).write('<p>Half', () => response.destroy()),
    '/garbled': (response) => response.socket?.end('Not HTTP\r\n\r\n'),
    '/slow': () => {},
    '/packed': { headers: { 'content-encoding': 'gzip' }, body: gzipSync(page('Packed', 'Sardines.').body!) },
    '/latin': typed('text/html; charset=iso-8859-1', Buffer.from('<title>Crème</title><p>Crème brûlée', 'latin1')),
    '/caf%C3%A9': page('Café 魚', 'Tea.', '<meta charset="utf-8"><link rel="canonical" href="/herring">'),
    '/noindex': page('Hidden', '', '<meta name="robots" content="noindex">'),
    '/rude': page('Rude', 'Codswallop'),
    '/manual.pdf': typed('application/pdf', '%PDF-1.4\n'),
    '/notes.txt': typed('text/plain', 'Plain notes.'),
    ...Object.fromEntries(count(5).map((n) => [`/deep/${n}`, page(`Deep ${n}`, n < 5 ? links(`/deep/${n + 1}`) : '')])),
  };
  const routes = Object.fromEntries(Object.entries(shop).map(([path, route]) => [at('shop', path), route]));
  for (const name of ['blog', 'wiki', 'news']) {
    routes[at(name)] = page(`The ${name}`, links('/post/1', '/post/2', at('shop', '/herring')));
    for (const n of count(2)) routes[at(name, `/post/${n}`)] = page(`Post ${n} of the ${name}`, links('/'));
  }
  routes[at('sulky', '/robots.txt')] = { status: 500 };
  return routes;
}

export async function startWeb(owner: { teardown(step: () => void): void }, edition: number) {
  const address = `127.${randomInt(128, 255)}.${randomInt(256)}.${randomInt(1, 255)}`;
  const dns = await startDnsServer(owner, (name) => {
    if (name === 'nowhere.test' || !name.endsWith('.test')) return undefined;
    return [name === 'private.test' ? '127.0.0.1' : address];
  });
  const web = { address, dns: dns.address, edition, asked: [] as string[] };
  const server = createServer((request, response) => {
    const url = `http://${request.headers.host}${request.url}`;
    web.asked.push(url);
    const route = routesOf(web.edition)[url] ?? { status: 404 };
    if (typeof route === 'function') return route(response);
    const { status = 200, headers, body } = route;
    const isCurrent = headers?.etag !== undefined && headers.etag === request.headers['if-none-match'];
    response.writeHead(isCurrent ? 304 : status, { 'content-type': 'text/html', ...headers }).end(body);
  });
  await once(server.listen(PORT, address), 'listening');
  owner.teardown(() => void server.close().closeAllConnections());
  return web;
}
