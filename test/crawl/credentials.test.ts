import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import test from 'ava';
import { ANY_LOOPBACK, crawler } from '../support/crawled.js';
import { startDnsServer } from '../support/dns-server.js';
import { scratchDir } from '../support/scratch.js';
import { shoal } from '../support/shoal.js';
import { linksTo, type Routes, redirect, type Site, startSite } from '../support/site.js';

const LOGIN = Buffer.from('ann:SECRET-password').toString('base64');
const cookieAt = (site: Site, path: string) => site.asked.find((asked) => asked.path === path)?.headers.cookie;

function warcText(dir: string): string {
  const names = readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.warc.gz'));
  return names.map((name) => gunzipSync(readFileSync(join(dir, name))).toString('latin1')).join('');
}

async function namedSites(t: Parameters<typeof startSite>[0], routes: Routes) {
  const dns = await startDnsServer(t, () => ['127.0.0.1']);
  const site = await startSite(t, routes);
  const at = (host: string, path: string, port = site.port) => `http://${host}:${port}${path}`;
  return { site, at, flags: ['--scope', 'web', '--delay', '0', '--dns', dns.address, ...ANY_LOOPBACK] };
}

test("credentials go to the seeds' servers alone, and into no WARC or output", async (t) => {
  const routes: Routes = { '*': 'page' };
  const { site, at, flags } = await namedSites(t, routes);
  const otherPort = await startSite(t, { '*': 'page' });
  const links = linksTo('/own', '/hop', at('blog.a.test', '/sub'), at('a.test', '/port', otherPort.port));
  routes['/'] = `<script src="${at('cdn.test', '/s.js')}"></script>${links}`;
  routes['/hop'] = redirect(at('b.test', '/target'));
  routes['/seed'] = redirect(at('c.test', '/moved'));
  routes['/robots.txt'] = ({ headers }) => (headers.host?.startsWith('a.') ? redirect(at('d.test', '/rules')) : '');
  const jar = join(scratchDir(t), 'cookies.txt');
  writeFileSync(jar, ['.a.test', '.b.test'].map((domain) => `${domain}\tTRUE\t/\tFALSE\t0\tid\tSECRET-id\n`).join(''));
  const secrets = ['--basic-auth', 'ann:SECRET-password', '--header', 'X-Key: SECRET-key', '--cookies', jar];
  const ran = await crawler(t, '')(at('a.test', '/'), at('a.test', '/seed'), ...flags, '--assets', 'code', ...secrets);

  t.deepEqual(site.paths().sort(), ['/', '/hop', '/moved', '/own', '/rules', '/s.js', '/seed', '/sub', '/target']);
  t.deepEqual(otherPort.paths(), ['/port']);
  for (const { path, headers } of [...site.asked, ...otherPort.asked]) {
    const isSeeds = headers.host === `a.test:${site.port}`;
    const expected = isSeeds ? [`Basic ${LOGIN}`, 'SECRET-key', 'id=SECRET-id'] : [undefined, undefined, undefined];
    t.deepEqual([headers.authorization, headers['x-key'], headers.cookie], expected, `${headers.host}${path}`);
  }
  const warc = warcText(ran.dir);
  t.regex(warc, /GET \/own /);
  const config = await shoal('config', '--dir', ran.dir);
  for (const text of [warc, ran.stdout, ran.stderr, config.stdout]) t.notRegex(text, new RegExp(`SECRET|${LOGIN}`));
});

test("cookies stay in their site, and a renewal of the user's session stays on the seed's server", async (t) => {
  const routes: Routes = { '*': 'page' };
  const { site, at, flags } = await namedSites(t, routes);
  routes['/'] = {
    headers: {
      'set-cookie': ['own=1', 'wide=1; Domain=a.test', 'foreign=1; Domain=b.test', 'id=SECRET-new; Domain=a.test'],
    },
    body: linksTo('/own', at('blog.a.test', '/sub'), at('b.test', '/far')),
  };
  const { dir } = await crawler(t, '')(at('a.test', '/'), ...flags, '--header', 'Cookie: id=old; theme=dark');
  t.is(cookieAt(site, '/'), 'id=old; theme=dark');
  t.deepEqual(cookieAt(site, '/own')?.split('; ').sort(), ['id=SECRET-new', 'own=1', 'theme=dark', 'wide=1']);
  t.is(cookieAt(site, '/sub'), 'wide=1');
  t.like(site.asked.find(({ path }) => path === '/far')?.headers, { cookie: undefined });
  t.regex(warcText(dir), /set-cookie: own=1\r\n.*set-cookie: id=withheld; Domain=a.test\r\n/s);
  t.notRegex(warcText(dir), /SECRET/);
});
