import { PassThrough } from 'node:stream';
import test from 'ava';
import { main } from '../../../bin/main.js';
import { Output } from '../../../bin/terminal/output.js';
import { scratchDir } from '../../support/scratch.js';
import { startSite } from '../../support/site.js';

// Clears the screen, sets the window's title, starts a C1 sequence, returns to the margin and reverses the line.
const ESCAPES = '\x1b[2J\x1b]0;owned\x07\u009b31m\r\u202e';
const TEXT = `=1+1 &lt;b&gt;kelp ${ESCAPES}`;
const STEERING = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/u;
const FILLER = Array.from({ length: 200 }, (_, at) => `word${at}`).join(' ');

async function run(isTTY: boolean, ...words: string[]): Promise<string> {
  let printed = '';
  const stream = Object.assign(new PassThrough(), { isTTY, columns: 400 });
  stream.setEncoding('utf8').on('data', (chunk) => {
    printed += chunk;
  });
  // A dumb terminal gets none of shoal's own escapes, so any that shows is the page's.
  const env = { TERM: 'dumb' };
  await main(words, { out: new Output(stream, env), err: new Output(stream, env), env });
  return printed;
}

test("a page's markup, formulas and escapes are plain text in every command", async (t) => {
  const page = (body: string) => ({
    headers: { 'content-type': 'text/html; charset=utf-8' },
    body: `<title>${TEXT}</title><meta name=description content="${TEXT}"><h1>${TEXT}</h1><p>${FILLER} ${body}`,
  });
  const hrefs = ['/a', `/b?<b>=${ESCAPES}x`, `/gone?${ESCAPES}x`, `/a#${ESCAPES}x`, `http://[${ESCAPES}x`];
  let edition = 'first';
  const site = await startSite(t, {
    '/': page(hrefs.map((href) => `<a href="${href}" rel="${ESCAPES}">${TEXT}</a>`).join('')),
    '*': ({ url = '' }) => (/^\/[ab]/.test(url) ? page(`${edition} ${TEXT}`) : { status: 404 }),
  });
  const where = ['--dir', scratchDir(t)];
  t.notRegex(await run(true, 'crawl', site.url(), ...where), STEERING);
  edition = 'second';
  t.notRegex(await run(true, 'recrawl', '--all', ...where), STEERING);

  const text = '=1+1 <b>kelp';
  for (const [shown, ...words] of [
    [text, 'pages'],
    [text, 'show', site.url()],
    [text, 'links', site.url()],
    [text, 'backlinks', site.url('/a')],
    [text, 'search', 'kelp'],
    ['%1B[2J', 'rank'],
    [text, 'check'],
    [text, 'changes', '--diff'],
    ['127.0.0.1', 'report'],
    ['127.0.0.1', 'hosts'],
    ['%1B[2J', 'duplicates'],
  ] as const) {
    for (const isTTY of [true, false]) {
      const printed = await run(isTTY, ...words, ...where);
      t.true(printed.includes(shown), `${words[0]} shows it: ${printed}`);
      t.notRegex(printed, STEERING, words[0]);
    }
    t.notRegex(await run(true, ...words, '--json', ...where), STEERING, words[0]);
  }
});
