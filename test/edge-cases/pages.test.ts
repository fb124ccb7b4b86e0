import test from 'ava';
import { crawler } from '../support/crawled.js';
import { okResponse, startRawServer } from '../support/raw-server.js';
import { shoal } from '../support/shoal.js';
import { linksTo } from '../support/site.js';
import { MALFORMED, WELL_FORMED } from './pages.js';

const CLOSE = 'Connection: close';

for (const [kind, cases, repeats] of [
  ['odd pages', WELL_FORMED, 0],
  ['malformed HTTP', MALFORMED, 1],
] as const) {
  test(`a site of ${kind} is crawled as a browser reads it, and archived soundly`, async (t) => {
    const home = linksTo(...cases.map((_, at) => `/${at}/`));
    const server = await startRawServer(t, (socket, { path }) => {
      if (path === '/') return socket.end(okResponse(home, 'Content-Type: text/html', CLOSE));
      socket.end(cases[Number(/^\/(\d+)\/$/.exec(path)?.[1])]?.sent ?? okResponse('', CLOSE));
    });
    const crawl = crawler(t, server.url.slice(0, -1));
    const { pages, dir } = await crawl(server.url, '--preset', 'archive', '--retries', '0');

    const paths = server.requests.map((head) => head.split(' ')[1]!);
    const askedIn = (folder: string) =>
      paths.filter((path) => path.startsWith(folder) && path !== folder).map((path) => path.slice(folder.length));
    t.deepEqual(
      Object.fromEntries(cases.map(({ title }, at) => [title, askedIn(`/${at}/`).sort()])),
      Object.fromEntries(cases.map(({ title, leadsTo }) => [title, leadsTo.toSorted()])),
    );
    for (const [at, { title, record }] of cases.entries()) if (record) t.like(pages[`/${at}/`], record, title);
    t.is(paths.length - new Set(paths).size, repeats, 'only the first malformed response is asked for twice');
    t.like(await shoal('verify', '--dir', dir), { code: 0 });
  });
}
