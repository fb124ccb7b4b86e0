import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import test from 'ava';
import { FORMATS } from '../../../../bin/commands/check/formats.js';
import { compileIgnore, readIgnoreFile } from '../../../../cluster/answers/check/ignore-list.js';
import { scratchDir } from '../../../support/scratch.js';
import { type Ran, shoal, startShoal, until } from '../../../support/shoal.js';
import { linksTo, type Routes, redirect, startSite } from '../../../support/site.js';

const findingsOf = ({ stdout }: Ran) => stdout.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
const verdictsOf = (ran: Ran, origin = '') =>
  Object.fromEntries(findingsOf(ran).map(({ url, verdict }) => [url.replace(origin, ''), verdict]));

test('a site: links, assets, redirects, fragments and outside links', async (t) => {
  const hidden = await startSite(t, {}, '127.0.0.4');
  const dead = await startSite(t, { '*': (request) => void request.socket.destroy() }, '127.0.0.3');
  const outside = await startSite(
    t,
    {
      '/robots.txt': { headers: { 'content-type': 'text/plain' }, body: 'User-agent: *\nDisallow: /secret' },
      '/page': `<p id="here">${linksTo('/further')}`,
      '/head-lies': ({ method }) => ({ status: method === 'HEAD' ? 405 : 200, body: 'ok' }),
      '/999': { status: 999 },
      '/challenge': { status: 403, headers: { 'cf-mitigated': 'challenge' } },
      '/limited': { status: 429 },
      '/teapot': { status: 418 },
      '/endless': (_, response) => {
        response.writeHead(200, { 'content-type': 'video/mp4' });
        const pour = () => response.write(Buffer.alloc(100_000));
        response.on('drain', pour);
        pour();
      },
    },
    '127.0.0.2',
  );
  const away = '/page#here /page#absent /head-lies /999 /challenge /limited /teapot /endless /secret /gone /ignored';
  const chain = Object.fromEntries(Array.from({ length: 20 }, (_, at) => [`/hop${at}`, redirect(`/hop${at + 1}`)]));
  const routes: Routes = {
    '/': `${linksTo('/target', '/late', '/old#x', '/old#y', '/moved#x', '/bad#x', '/loop', '/hop0', '/to-gone', '/own-403')}
      ${linksTo('/own-challenge', 'http://[bad', 'mailto:a@example.com', hidden.url(), dead.url())}
      ${linksTo(...away.split(' ').map((path) => outside.url(path)))}
      <img src="/lost.png" alt="Logo"><img src="${outside.url('/gone.png')}"><link rel="stylesheet" href="/a.css">`,
    '/a.css': { headers: { 'content-type': 'text/css' }, body: 'p { background: url(/lost.gif) }' },
    '/target': { headers: { 'content-type': 'text/html; charset=utf-8' }, body: '<a name="old"></a><p id="é">' },
    '/late': linksTo(
      ...['#old', '#%C3%A9', '#top', '#', '#:~:text=a', '#gone'].map((hash) => `/target${hash}`),
      '/lost.png',
      outside.url('/gone'),
    ),
    '/old': redirect('/new', 301),
    '/moved': redirect('/other#y', 301),
    '/bad': redirect('/new#y', 301),
    '/new': '<p id="x">',
    '/other': '<p id="y">',
    '/loop': redirect('/loop'),
    '/to-gone': redirect('/gone'),
    '/own-403': { status: 403 },
    '/own-challenge': { status: 403, headers: { 'cf-mitigated': 'challenge' } },
    ...chain,
    '/hop20': 'The end',
  };
  const site = await startSite(t, routes);
  const TMPDIR = scratchDir(t);
  const flags = '--json --allow-net 127.0.0.2/31 --accept 418 --ignore /ignored --header X-Key:secret --retries 0';
  const ran = await startShoal(['check', site.url(), ...flags.split(' ')], { TMPDIR }).done;

  t.deepEqual(verdictsOf(ran, site.origin), {
    '/target#gone': 'missing-fragment',
    '/old#y': 'missing-fragment',
    '/bad#x': 'missing-fragment',
    '/loop': 'broken',
    '/to-gone': 'broken',
    '/own-403': 'broken',
    '/own-challenge': 'unverified',
    '/lost.png': 'broken',
    '/lost.gif': 'broken',
    'http://[bad': 'broken',
    [hidden.url()]: 'unverified',
    [dead.url()]: 'unverified',
    [outside.url('/page#absent')]: 'missing-fragment',
    [outside.url('/999')]: 'unverified',
    [outside.url('/challenge')]: 'unverified',
    [outside.url('/limited')]: 'unverified',
    [outside.url('/secret')]: 'unverified',
    [outside.url('/gone')]: 'broken',
    [outside.url('/gone.png')]: 'broken',
  });
  t.is(ran.code, 1);
  t.like(
    findingsOf(ran).find(({ url }) => url === site.url('/lost.png')),
    {
      outcome: 'HTTP_ERROR',
      status: 404,
      from: [
        { url: site.url(), text: 'Logo' },
        { url: site.url('/late'), text: '/lost.png' },
      ],
    },
  );
  const askedOnce = '/999 /challenge /endless /gone /gone.png /head-lies /limited /page /teapot';
  t.deepEqual(outside.paths().sort(), askedOnce.split(' '));
  t.false(outside.asked.some(({ headers }) => 'x-key' in headers));
  t.false(site.paths().some((path) => path.includes('#')));
  t.deepEqual(hidden.asked, []);
  t.deepEqual(readdirSync(TMPDIR), []);
});

test('a bare 429 is retried, and never called broken', async (t) => {
  const times: number[] = [];
  const limit = () => ({
    status: times.push(Date.now()) > 5 && Date.now() - (times.at(-6) as number) < 1000 ? 429 : 200,
    body: 'x',
  });
  const outside = await startSite(t, { '/robots.txt': { status: 404 }, '*': limit }, '127.0.0.2');
  const site = await startSite(t, { '/': linksTo(...Array.from({ length: 8 }, (_, at) => outside.url(`/${at}`))) });
  const ran = await shoal('check', site.url(), '--json', '--allow-net', '127.0.0.2/32');
  t.is(ran.code, 0);
  t.is(new Set(outside.paths()).size, 8);
  for (const { url, verdict } of findingsOf(ran)) {
    t.is(verdict, 'unverified');
    t.true(outside.paths().filter((path) => outside.url(path) === url).length > 1);
  }
});

test('an existing crawl is completed, and stays as it was', async (t) => {
  const site = await startSite(t, { '/': '<img src="/lost.png"><img src="/a.png">', '/a.png': 'x' });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--dir', dir, '--min-free', '1MB');
  t.deepEqual(verdictsOf(await shoal('check', '--dir', dir, '--json'), site.origin), { '/lost.png': 'broken' });
  const requests = site.asked.length;
  const offline = await shoal('check', '--dir', dir, '--offline');
  t.like(offline, { code: 0, stdout: '' });
  t.regex(offline.stderr, /2 never asked for/);
  t.is(site.asked.length, requests);
});

test('a folder is checked as it will be published', async (t) => {
  const dir = scratchDir(t);
  const base = 'https://site.test/docs';
  for (const [name, text] of Object.entries({
    'index.html': linksTo(
      'a',
      'b',
      'b/#x',
      'c d.html',
      `${base}/a#no`,
      `${base}/f.pdf`,
      `${base}/no.pdf`,
      '/blog',
      'e/',
    ),
    'a.html': linksTo('index.html'),
    'b/index.html': '<p id="x">',
    'c d.html': '',
    'e/data.txt': '',
    'f.pdf': '%PDF',
    'orphan.html': '<img src="no.png">',
  })) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), text);
  }
  const ran = await shoal('check', dir, '--base-url', base, '--offline', '--json', '--fail-on', 'none');
  t.deepEqual(verdictsOf(ran, base), {
    '/a#no': 'missing-fragment',
    '/e/': 'broken',
    '/no.pdf': 'broken',
    '/no.png': 'broken',
    'https://site.test/blog': 'unverified',
  });
  t.deepEqual(findingsOf(ran).at(-2).from, [
    { url: `${base}/orphan.html`, text: '', file: join(dir, 'orphan.html'), line: 1 },
  ]);
  t.regex(ran.stderr, /1 could not be verified/);
  t.is(ran.code, 0);
});

test('a folder that was never built is not taken for a host', async (t) => {
  const ran = await shoal('check', 'no-such-folder', '--base-url', 'https://site.test/');
  t.is(ran.code, 2);
  t.regex(ran.stderr, /no-such-folder is not a folder/);
});

test('Ctrl-C leaves nothing behind', async (t) => {
  const site = await startSite(t, { '/': () => undefined });
  const TMPDIR = scratchDir(t);
  const { child, done } = startShoal(['check', site.url()], { TMPDIR });
  await until(() => site.paths().length > 0);
  t.is(readdirSync(TMPDIR).length, 1);
  child.kill('SIGINT');
  t.is((await done).code, 130);
  t.deepEqual(readdirSync(TMPDIR), []);
});

test('text from the web stays text', (t) => {
  const from = [{ url: '/', text: '\n::error::\x1b[2J</failure>&%0A', file: 'a,b:c.html' }];
  const finding = {
    url: '/"x',
    verdict: 'broken',
    outcome: 'HTTP_ERROR',
    status: 404,
    reason: 'No.',
    reasonCode: 'other',
    finalUrl: null,
    from,
    fromCount: 1,
  } as const;
  const print = (name: string) =>
    FORMATS[name]?.of(finding, true, { isTerminal: false, width: 80, paint: (_, text) => text });
  t.is(
    print('github'),
    '::error file=a%2Cb%3Ac.html,title=Link broken::/"x%0ANo.%0Aon a,b:c.html  " ::error::\ufffd[2J</failure>&%250A"\n',
  );
  t.is(
    print('junit'),
    '<testcase classname="broken" name="/&#34;x"><failure message="No.">on a,b:c.html  &#34; ::error::\ufffd[2J&#60;/failure&#62;&#38;%0A&#34;</failure></testcase>\n',
  );
});

test('ignore patterns name hosts, paths and fragments', async (t) => {
  for (const [pattern, hit, miss] of [
    ['a.test', 'https://a.test/x', 'https://b.test/x'],
    ['/api/*#op-*', 'https://a.test/api/x#op-1', 'https://a.test/api/x'],
    ['re:\\.zip$', '/a.zip', '/a.zip/b'],
  ] as const) {
    t.deepEqual([hit, miss].map(compileIgnore(pattern)), [true, false], pattern);
  }
  const path = join(scratchDir(t), 'ignore');
  writeFileSync(path, '\ufeff# Why\r\n\r\n"/a";;\r\n/b  # Why\r\n', 'utf16le');
  const ignores = await readIgnoreFile(path);
  t.deepEqual(
    ignores.map((matches) => ['/a', '/b'].filter(matches)),
    [['/a'], ['/b']],
  );
});
