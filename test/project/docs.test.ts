// Files move and headings are renamed; the docs must follow.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import test from 'ava';
import { packageFile } from '../../src/base/package-file.js';

const DOCS = readdirSync(packageFile('docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);
const PAGES = ['README.md', 'CONTRIBUTING.md', ...DOCS];

// A path from the root of the repository. One after a slash is part of a URL or of a crawl's directory.
const SOURCE_PATH = /(?<![\w./-])(?:bin|cluster|shards|src|proto|test|bench|scripts|examples|docs|\.ci)\/[\w./-]*/g;
// These folders of a crawl's directory share a name with those of the source.
const IN_A_CRAWL = /^(shards\/ID\b|cluster\/processes\.json$)/;

const read = (page: string): string => readFileSync(packageFile(page), 'utf8');
const proseOf = (page: string): string => read(page).replace(/^```.*?^```/gms, '');
const linksOf = (page: string): string[] => proseOf(page).match(/(?<=\]\()(?!\w+:|`)[^)]+/g) ?? [];

/** As GitHub makes them. */
function anchorsOf(page: string): string[] {
  const headings = proseOf(page).match(/(?<=^#+ ).+/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function leadsSomewhere(page: string, link: string): boolean {
  const [path, anchor] = link.split('#');
  const target = path ? posix.join(posix.dirname(page), path) : page;
  return existsSync(packageFile(target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

function faults(find: (page: string) => string[]): string[] {
  return PAGES.flatMap((page) => find(page).map((fault) => `${page}: ${fault}`));
}

test('every link leads to a file, and to a heading of it', (t) => {
  const broken = faults((page) => linksOf(page).filter((link) => !leadsSomewhere(page, link)));
  t.deepEqual(broken, []);
});

test('every path of the repository that is named exists', (t) => {
  // CONTRIBUTING.md marks the files that its examples create.
  const isNew = (page: string, path: string): boolean => read(page).includes(`// ${path} (new)`);
  // A test is named by its path under test/, without the ending.
  const exists = (path: string): boolean =>
    [path, `test/${path}.test.ts`].some((each) => existsSync(packageFile(each)));
  const missing = faults((page) =>
    (read(page).match(SOURCE_PATH) ?? [])
      .map((path) => path.replace(/\.$/, ''))
      .filter((path) => !IN_A_CRAWL.test(path) && !isNew(page, path) && !exists(path)),
  );
  t.deepEqual(missing, []);
});

test('the README links to every page', (t) => {
  const linked = linksOf('README.md');
  const unlisted = DOCS.filter((page) => !linked.includes(page));
  t.deepEqual(unlisted, []);
});
