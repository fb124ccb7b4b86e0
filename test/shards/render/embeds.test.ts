import test from 'ava';
import { findBrowser } from '../../../src/net/render/find-browser.js';
import { scratchDir } from '../../support/scratch.js';
import { shoal, shoalJson } from '../../support/shoal.js';
import { startSite } from '../../support/site.js';

process.env.CHROMIUM_NO_SANDBOX = '1';
const inBrowser = findBrowser() === undefined ? test.skip : test;

const PAGE = `<!doctype html><style></style><p>This sentence keeps the page from being blank.</p>
  <img src="blank.gif" data-src="quay.jpg"><div id=host></div><script>
  const [sheet] = document.styleSheets;
  sheet.insertRule('@font-face { font-family: f; src: url(/font.woff2) }');
  sheet.insertRule('p { font-family: f; background: url(/rule.png) }');
  new Image().src = '/canvas.png';
  new Audio('/sound.mp3').load();
  host.attachShadow({ mode: 'closed' }).innerHTML = '<img src=/shadow.png>';
  document.body.insertAdjacentHTML('beforeend', '<img src=/removed.png onerror=this.remove()>');
</script>`;

inBrowser('an archive has all that a rendered page shows, also what no markup names', async (t) => {
  const site = await startSite(t, { '/': PAGE, '*': { headers: { 'content-type': 'image/png' }, body: 'png' } });
  const dir = scratchDir(t);
  await shoal('crawl', site.url(), '--preset', 'archive', '--render', 'always', '--no-sitemaps', '--dir', dir);
  const shown = [
    '/blank.gif',
    '/canvas.png',
    '/font.woff2',
    '/quay.jpg',
    '/removed.png',
    '/rule.png',
    '/shadow.png',
    '/sound.mp3',
  ];
  t.deepEqual(site.paths().sort(), ['/', ...shown]);
  const links = await shoalJson('links', site.url(), '--dir', dir);
  t.deepEqual(links.map(({ to }) => new URL(to).pathname).sort(), shown);
});
