import { spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import test, { type ExecutionContext } from 'ava';
import { markdownPath } from '../../../../cluster/answers/export/file-name.js';
import { Folder } from '../../../../cluster/answers/export/folder.js';
import { scratchDir } from '../../../support/scratch.js';

const URL = 'https://a.test/guide/a';
const page = (text: string, atMs = 1000, url = URL) =>
  `---\nurl: "${url}"\nfetchedAt: "${new Date(atMs).toISOString()}"\n---\n\n${text}\n`;

function exported(t: ExecutionContext) {
  const root = scratchDir(t);
  const remarks: string[] = [];
  const folder = new Folder(root, (remark) => remarks.push(remark));
  folder.write(URL, page('Cod'));
  return { root, folder, remarks, file: join(root, markdownPath(URL)) };
}

test('a file is written again for a change, and not for a later fetch', (t) => {
  const { folder, file } = exported(t);
  const { ino, mtimeMs } = statSync(file);
  t.false(folder.write(URL, page('Cod', 2000)));
  t.like(statSync(file), { ino, mtimeMs });
  t.true(folder.write(URL, page('Cod\nfetchedAt: "a"')));
  t.true(folder.write(URL, page('Cod\nfetchedAt: "b"')));
  t.regex(readFileSync(file, 'utf8'), /"b"\n$/);
});

test('an edit lasts until the page changes', (t) => {
  const { folder, file, remarks } = exported(t);
  appendFileSync(file, 'Mine');
  t.deepEqual([folder.write(URL, page('Cod')), folder.write(URL, page('Ling'))], [false, true]);
  t.deepEqual(remarks, ['edit-kept', 'edit-replaced']);
});

test('a file without a checksum, or cut short, is written again', (t) => {
  const { folder, file, remarks } = exported(t);
  for (const text of [page('Cod'), '', '---\nurl: "']) {
    writeFileSync(file, text);
    t.true(folder.write(URL, page('Cod')));
  }
  t.deepEqual(remarks, []);
});

test('a file goes with its emptied folders, whatever its line ends', (t) => {
  const { root, folder, file } = exported(t);
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll('\n', '\r\n'));
  t.true(folder.remove(URL, 2000));
  t.deepEqual(readdirSync(root), []);
});

const spared: [string, (text: string) => string, string[]][] = [
  ['was edited', (text) => `${text}Mine`, ['gone-but-edited']],
  ['has a new field', (text) => text.replace('\nfetchedAt', '\ntags: fish\nfetchedAt'), ['gone-but-edited']],
  ['has no checksum', () => page('Cod'), ['gone-but-unsigned']],
  ["is the user's own", () => '# Mine', []],
  ['names another page', () => page('Cod', 1000, 'https://a.test/b'), []],
  ['has a later copy', (text) => text.replace('1970', '1971'), []],
];
for (const [title, change, expected] of spared) {
  test(`a file that ${title} is not removed`, (t) => {
    const { folder, file, remarks } = exported(t);
    writeFileSync(file, change(readFileSync(file, 'utf8')));
    t.false(folder.remove(URL, 2000));
    t.true(existsSync(file));
    t.deepEqual(remarks, expected);
  });
}

test('nothing is removed behind a symbolic link, unless that is the folder itself', (t) => {
  const { root, folder, file } = exported(t);
  const outside = scratchDir(t);
  renameSync(join(root, 'a.test'), join(outside, 'a.test'));
  symlinkSync(join(outside, 'a.test'), join(root, 'a.test'));
  t.false(folder.remove(URL, 2000));
  t.true(existsSync(file));
  symlinkSync(outside, join(root, 'alias'));
  t.true(new Folder(join(root, 'alias'), () => {}).remove(URL, 2000));
});

test("a killed export's draft is removed, and a running one's is not", (t) => {
  const root = scratchDir(t);
  const [dead, live] = [spawnSync('true').pid, process.ppid].map((pid) => `.page.${pid}.shoal-tmp`);
  for (const name of [dead, live]) writeFileSync(join(root, name!), '---\nurl');
  new Folder(root, () => {});
  t.deepEqual(readdirSync(root), [live]);
});
