// A small site with a fault of every kind that the audit knows, and all that rank treats specially.
import { linksTo, type Routes, redirect } from '../support/site.js';

/** The crawl goes this deep, and leaves what lies below unread. */
export const MAX_DEPTH = 5;

const textOf = (name: string, words = 300): string =>
  Array.from({ length: words }, (_, at) => `${name.replace(/\W/g, '')}${at}`).join(' ');

type Parts = Partial<Record<'title' | 'description' | 'head' | 'headings' | 'text' | 'more', string>>;

/** Sound, but for what `parts` changes. */
export function page(name: string, parts: Parts = {}): string {
  const {
    title = `The page ${name}, with a title that fits`,
    description = `A description of the page ${name}, which is long enough to say something of it.`,
    head = '',
    headings = `<h1>${name}</h1>`,
    text = textOf(name),
    more = '',
  } = parts;
  const meta = `<title>${title}</title><meta name="description" content="${description}">`;
  return `<!doctype html><meta charset="utf-8">${meta}${head}<main>${headings}<p>${text}</p>${more}</main><nav><a href="/">Home</a></nav>`;
}

const canonical = (href: string): string => `<link rel="canonical" href="${href}">`;
const hreflang = (...pairs: [string, string][]): string =>
  pairs.map(([lang, href]) => `<link rel="alternate" hreflang="${lang}" href="${href}">`).join('');
const TWINS = { title: 'One title, which two pages both have', description: 'One description. '.repeat(5) };

const PAGES: Record<string, Parts> = {
  '/bare': { title: '', description: '', headings: '' },
  '/short': { title: 'Short', description: 'Brief.', text: 'Few words.' },
  '/long': { title: '長い題名'.repeat(9), description: 'Too long. '.repeat(20) },
  '/twin-1': TWINS,
  '/twin-2': TWINS,
  '/headings': { headings: '<h1>One</h1><h1>Two</h1><h4>Four</h4>' },
  '/markup': {
    head: '<script type="application/ld+json">{"a":</script><link rel="stylesheet" href="/lost.css">',
    more: '<img src="/lost.png"><img src="/lost.png" alt="Lost"><a href="http://a b/">No URL</a>',
  },
  '/near-1': { text: textOf('near') },
  '/near-2': { text: textOf('near', 298) },
  '/near-3': { text: textOf('near', 295) },
  '/hidden': { head: '<meta name="robots" content="noindex">' },
  '/mute': { head: '<meta name="robots" content="nofollow">', more: linksTo('/bare', '/short') },
  '/links': {
    more: `${linksTo('/gone', '/to-gone', '/moved', '/moved', '/chain-1', '/loop-1', '/links', '/print', '/notes.txt', '/private')}<a href="/long" rel="nofollow">Long</a>`,
  },
  '/target': { more: linksTo('/links', '/twin-1') },
  '/print': { head: canonical('/alias'), more: linksTo('/extra.txt') },
  '/alias': { head: canonical('/moved') },
  '/circle-1': { head: canonical('/circle-2') },
  '/circle-2': { head: canonical('/circle-1') },
  '/misled': { head: canonical('/gone') },
  '/en': { head: hreflang(['en', '/en'], ['de', '/de'], ['fr', '/gone'], ['en-UK', '/en']) },
  '/de': { head: hreflang(['es', '/twin-1'], ['es', '/twin-2']) },
  '/deep-1': { more: linksTo('/deep-2') },
};

export function plantedSite(origin: () => string): Routes {
  const routes: Routes = {
    '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /private\n' },
    '/sitemap.xml': () => ({
      headers: { 'content-type': 'application/xml' },
      body: `<urlset>${['/', '/orphan', '/hidden', '/moved', '/target'].map((path) => `<url><loc>${origin()}${path}</loc></url>`).join('')}</urlset>`,
    }),
    '/orphan': page('orphan'),
    '/copy': page('copy'),
    '/copy-too': page('copy'),
    '/torn': {
      headers: { link: '</twin-1>; rel="canonical", </en>; rel="alternate"; hreflang="english"' },
      body: page('torn', { head: canonical('/torn') }),
    },
    '/notes.txt': { headers: { 'content-type': 'text/plain' }, body: 'Notes' },
    '/extra.txt': { headers: { 'content-type': 'text/plain' }, body: 'More notes' },
    '/moved': redirect('/target', 301),
    '/to-gone': redirect('/gone'),
    '/chain-1': redirect('/chain-2'),
    '/chain-2': redirect('/moved'),
    '/loop-1': redirect('/loop-2'),
    '/loop-2': redirect('/loop-1'),
    '/': page('home', { more: linksTo(...Object.keys(PAGES), '/copy', '/copy-too', '/torn') }),
  };
  for (const [path, parts] of Object.entries(PAGES)) routes[path] = page(path, parts);
  for (let depth = 2; depth <= MAX_DEPTH; depth++) {
    const more = linksTo(`/deep-${depth - 1}`, `/deep-${depth + 1}`, ...(depth === MAX_DEPTH ? ['/deeper'] : []));
    routes[`/deep-${depth}`] = page(`deep-${depth}`, { more });
  }
  return routes;
}
