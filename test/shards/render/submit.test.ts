import test from 'ava';
import { Chromium } from '../../../src/net/render/chromium.js';
import { findBrowser } from '../../../src/net/render/find-browser.js';
import type { Wish } from '../../../src/ports/renderer.js';

process.env.CHROMIUM_NO_SANDBOX = '1';
const inBrowser = findBrowser() === undefined ? test.skip : test;
const browser = new Chromium();
test.after.always(() => browser.close());

const WELCOME = '<p>Welcome to the pages for our members. Please log in.</p>';
const FIELDS = '<input name=user><input name=pass type=password><input name=stay type=checkbox><button>Go</button>';
const pageAt = (path: string, html: string) => ({
  url: `http://a.test${path}`,
  status: 200,
  headers: ['Content-Type', 'text/html'],
  body: Buffer.from(html),
});

async function submit(html: string) {
  const wishes: Wish[] = [];
  const load = async (wish: Wish) => {
    wishes.push(wish);
    return pageAt('/home/', '<body><script>document.body.innerHTML = "<p id=me>At " + location.pathname</script>');
  };
  const form = { fields: { user: 'Zoë', pass: 'p&ss', stay: 'on' }, loggedIn: '#me' };
  return { wishes, rendering: await browser.submit(pageAt('/login', WELCOME + html), 'shoal', load, form) };
}

inBrowser('a form is posted with its hidden fields, and the tab goes where that leads', async (t) => {
  const { wishes, rendering } = await submit(
    `<form method=post action=/in accept-charset=utf-8><input type=hidden name=token value=7>${FIELDS}</form>`,
  );
  t.deepEqual(
    wishes.map(({ url, body }) => `${url} ${body}`),
    ['http://a.test/in token=7&user=Zo%C3%AB&pass=p%26ss&stay=on'],
  );
  t.true(wishes[0]?.headers?.includes('application/x-www-form-urlencoded'));
  t.regex('html' in rendering ? rendering.html : rendering.fault, /<p id="me">At \/home\//);
});

inBrowser('a password is never put in a URL', async (t) => {
  t.deepEqual(await submit(`<form action=/in>${FIELDS}</form>`), {
    wishes: [],
    rendering: { fault: 'Its form would put the password in a URL, which shoal would archive.' },
  });
});
