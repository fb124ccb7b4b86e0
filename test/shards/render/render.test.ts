import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createReadStream, readdirSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import test from 'ava';
import { WARCParser } from 'warcio';
import { ShellSniffer } from '../../../src/content/html/shell-sniffer.js';
import { Chromium } from '../../../src/net/render/chromium.js';
import { findBrowser } from '../../../src/net/render/find-browser.js';
import { crawler, repeated } from '../../support/crawled.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson, startShoal, until } from '../../support/shoal.js';
import { redirect, startSite } from '../../support/site.js';

// The pages are our own, and containers seldom allow the sandbox.
process.env.CHROMIUM_NO_SANDBOX = '1';
const hasBrowser = findBrowser() !== undefined;
const inBrowser = hasBrowser ? test.serial : test.serial.skip;
if (!hasBrowser) console.warn('Chromium is not on PATH, so rendering is not tested. Run: scripts/need chromium');

const SHELL = '<!doctype html><title>App</title><div id=root></div><script src=/app.js></script>';
const script = (body: string) => ({ headers: { 'content-type': 'text/javascript' }, body });
const json = (value: unknown) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(value) });
const PROSE = 'This sentence is here so that the page has something to say. '.repeat(12);

for (const [title, html, expected] of [
  ['an empty root', SHELL, true],
  [
    'long scripts, styles and comments',
    `<STYLE>${PROSE}</STYLE><!-- > ${PROSE} --><script>a<b;${PROSE}</script>`,
    true,
  ],
  ['a plea for JavaScript', `<noscript>${PROSE}</noscript>${SHELL}`, true],
  ['no script', '<div id=root></div><!-- <script> -->', false],
  ['text after a script', `${SHELL}<p>${PROSE}`, false],
] as const) {
  test(`the sniffer judges ${title}, however the bytes arrive`, (t) => {
    for (const size of [1, 7, html.length]) {
      const sniffer = new ShellSniffer();
      for (let at = 0; at < html.length; at += size) sniffer.write(Buffer.from(html.slice(at, at + size)));
      t.is(sniffer.mayBeShell, expected);
    }
  });
}

test('without a browser, --render stops before any fetch', async (t) => {
  const site = await startSite(t, { '/': SHELL });
  const args = ['crawl', site.url(), '--render', 'auto', '--dir', scratchDir(t)];
  const { code, stderr } = await startShoal(args, { PATH: scratchDir(t) }).done;
  t.is(code, 2);
  t.regex(stderr, /needs Chromium/);
  t.deepEqual(site.asked, []);
});

inBrowser(
  'an application is suggested for rendering, survives a kill, and is crawled whole and searchable',
  async (t) => {
    let isStalled = true;
    const site = await startSite(t, {
      '/robots.txt': { body: 'User-agent: *\nDisallow: /secret' },
      '/': SHELL,
      '/fish': SHELL,
      '/fish/pike': SHELL,
      '/plain': `<p>${PROSE}<script src=/app.js></script>`,
      '/app.js': script(`fetch('/secret').catch(() => {}); fetch('/write', { method: 'POST' }).catch(() => {});
      import('/view.js').then(async ({ show }) => show(await (await fetch('/api' + location.pathname)).json()));`),
      '/view.js': script(`export function show({ title, text, to }) { document.title = title;
      root.innerHTML = '<main><p>' + text + '</p>' + to.map((href) => '<a href="' + href + '">more</a>').join('') + '</main>'; }`),
      '/api/': () => (isStalled ? undefined : json({ title: 'Home', text: PROSE, to: ['/fish', '/plain'] })),
      '/api/fish': redirect('/api/v2/fish'),
      '/api/v2/fish': json({ title: 'Fish', text: PROSE, to: ['/fish/pike'] }),
      '/api/fish/pike': json({ title: 'Pike', text: `The Hecht lurks in Schilfgürtel. ${PROSE}`, to: ['/'] }),
    });
    const crawl = crawler(t, site.origin);
    const { dir, stdout } = await crawl(site.url());
    t.regex(stdout, /is empty without JavaScript.*--render auto/s);

    const killed = startShoal(['crawl', '--dir', dir, '--render', 'auto']);
    await Promise.race([until(() => site.paths().includes('/api/')), killed.done]);
    killed.child.kill('SIGKILL');
    await killed.done;
    isStalled = false;
    const { pages } = await crawl();

    t.deepEqual(
      ['/', '/fish', '/fish/pike'].map((path) => pages[path]?.title),
      ['Home', 'Fish', 'Pike'],
    );
    t.deepEqual(
      repeated(site.paths()).filter((path) => path !== '/api/' && path !== '/view.js'),
      [],
    );
    t.true(site.paths().filter((path) => path === '/view.js').length <= 2, 'only the kill may repeat it');
    t.deepEqual(
      site.paths().filter((path) => ['/secret', '/write', '/api/plain'].includes(path)),
      [],
    );
    const pike = site.url('/fish/pike');
    t.deepEqual(
      (await shoalJson('search', 'Schilfgürtel', '--dir', dir)).map(({ url }) => url),
      [pike],
    );
    t.is((await shoal('cat', pike, '--dir', dir)).stdout, SHELL);
    t.regex(
      (await shoal('cat', pike, '--format', 'dom', '--dir', dir)).stdout,
      /<main><p>The Hecht lurks in Schilfgürtel/,
    );
    t.is((await shoal('verify', '--dir', dir)).code, 0);

    const records: string[] = [];
    for (const name of readdirSync(dir, { recursive: true, encoding: 'utf8' }).filter((name) =>
      name.endsWith('.warc.gz'),
    )) {
      for await (const record of new WARCParser(createReadStream(join(dir, name)))) {
        records.push(`${record.warcType} ${record.warcTargetURI}`);
      }
    }
    t.is(records.filter((record) => record.startsWith('conversion')).length, 3);
    t.true(records.includes(`response ${site.url('/api/fish/pike')}`));
  },
);

inBrowser('a change that only the DOM shows is listed, and the earlier DOM stays readable', async (t) => {
  let price = 10;
  const site = await startSite(t, {
    '/': (request) => (request.headers['if-none-match'] ? { status: 304 } : { headers: { etag: '"1"' }, body: SHELL }),
    '/app.js': script(`fetch('/price').then(async (reply) => { root.textContent = 'Tea ' + await reply.text(); });`),
    '/price': () => json(price),
  });
  const { dir } = await crawler(t, site.origin)(site.url(), '--render', 'auto');
  const then = new Date().toISOString();
  price = 12;
  await shoal('recrawl', '--all', '--dir', dir);
  t.like(await shoalJson('changes', '--diff', '--dir', dir), [
    { url: site.url(), change: 'changed', diff: '@@ -1,2 +1,2 @@\n Title: App\n-Tea 10\n+Tea 12\n' },
  ]);
  t.is((await shoal('cat', site.url(), '--at', then, '--format', 'text', '--dir', dir)).stdout, 'Tea 10\n');
  t.like(await shoal('export', '--format', 'cdxj', '--dir', dir), { code: 0 });
});

inBrowser('scripts reach no server that the guard refuses, and read no other origin', async (t) => {
  let contacts = 0;
  const tcp = createServer((socket) => {
    contacts++;
    socket.destroy();
  });
  const udp = createSocket('udp4', () => contacts++);
  await Promise.all([once(tcp.listen(0, '127.0.0.2'), 'listening'), once(udp.bind(0, '127.0.0.2'), 'listening')]);
  t.teardown(() => void [tcp.close(), udp.close()]);
  const other = `127.0.0.2:${(tcp.address() as AddressInfo).port}`;
  const neighbour = await startSite(t, { '/data': json('private') });
  const tries = `const failed = (work) => work.then(() => 'reached', () => 'failed');
    const ways = () => [failed(fetch('http://${other}/', { mode: 'no-cors' })),
      failed(new Promise((onopen, onerror) => Object.assign(new WebSocket('ws://${other}/'), { onopen, onerror })))];`;
  const site = await startSite(t, {
    '/': `<link rel=prefetch href=http://${other}/><link rel=preconnect href=http://${other}/>
      <button onclick="ways(); fetch('http://${other}/', { method: 'POST', body: 'a' }); fetch('/keep', { method: 'POST', body: 'a' })">More</button>
      <div style=height:3000px></div><iframe src=http://${other}/></iframe><script src=http://${other}/a.js></script><script src=/app.js></script>`,
    '/away': redirect(`http://${other}/`),
    '/keep': redirect(`http://${other}/`, 307),
    '/next-door': redirect(neighbour.url('/data')),
    '/worker.js': script(`${tries} Promise.all(ways()).then((ends) => postMessage(ends));`),
    '/outside.js': script(`${tries} ways();`),
    '/app.js': script(`${tries}
      addEventListener('scroll', () => { ways(); fetch('/scrolled', { headers: { 'x-key': 'a' } }); });
      const peer = new RTCPeerConnection({ iceServers: [{ urls: 'stun:127.0.0.2:${udp.address().port}' },
        { urls: 'turn:${other}?transport=tcp', username: 'a', credential: 'b' }] });
      peer.createDataChannel(''); peer.setLocalDescription();
      navigator.serviceWorker.register('/outside.js'); new SharedWorker('/outside.js'); open('http://${other}/');
      const busy = setInterval(() => fetch('/away?' + Math.random()), 400);
      const fromWorker = new Promise((done) => { new Worker('/worker.js').onmessage = ({ data }) => done(data); });
      const reads = ['/away', '/next-door', '${neighbour.url('/data')}'].map((url) => failed(fetch(url)));
      Promise.all([...ways(), ...reads, fromWorker]).then((ends) => { clearInterval(busy); document.title = ends.flat().join(' '); });`),
  });
  const acting = ['--click', 'button', '--wait-for', 'title', '--max-scrolls', '5', '--allow-post', '*'];
  const { pages } = await crawler(t, site.origin)(site.url(), '--render', 'always', ...acting);
  t.true(['/keep', '/scrolled'].every((path) => site.paths().includes(path)));
  t.regex(pages['/'].reason, /127\.0\.0\.2:\d+\/ \(PRIVATE_ADDRESS\)/);
  t.is(pages['/'].title, Array(7).fill('failed').join(' '));
  t.is(contacts, 0);
});

inBrowser('a hung tab costs only its page, and a script that leaves gives a link', async (t) => {
  const browser = new Chromium({ ownMs: 4000, totalMs: 60_000 });
  t.teardown(() => browser.close());
  const render = (html: string) => {
    const page = {
      url: 'http://a.test/',
      status: 200,
      headers: ['Content-Type', 'text/html'],
      body: Buffer.from(html),
    };
    return browser.render(page, 'shoal', async () => undefined);
  };
  t.deepEqual(await render('<script>for (;;) alert()</script>'), {
    fault: 'Its scripts were still running at the deadline.',
  });
  t.like(await render('<script>location = "/next"</script>'), { wentTo: 'http://a.test/next' });
});

// Each page stops by itself at 1.5 GB, and would then be rendered.
for (const [title, piece] of [
  ['typed arrays', 'new Uint8Array(2 ** 25).fill(1)'],
  ['WebAssembly memories', 'new Uint8Array(new WebAssembly.Memory({ initial: 512 }).buffer).fill(1)'],
]) {
  (process.platform === 'linux' ? inBrowser : test.serial.skip)(
    `a page that fills ${title} is ended, and no other`,
    async (t) => {
      const hoard = (pieces: number) =>
        `<body><script>kept = Array.from({ length: ${pieces} }, () => ${piece}); document.title = 'Kept';
      document.body.append('${PROSE}')</script>`;
      const site = await startSite(t, { '/greedy': hoard(48), '/modest': hoard(4) });
      const { pages } = await crawler(t, site.origin)(site.url('/greedy'), site.url('/modest'), '--render', 'always');
      t.is(pages['/greedy'].outcome, 'FETCHED');
      t.regex(pages['/greedy'].reason, /more than 512 MB of memory/);
      t.like(pages['/modest'], { title: 'Kept', reason: null });
    },
  );
}
