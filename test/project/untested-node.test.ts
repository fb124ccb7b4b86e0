// What shoal takes from inside Node and V8 is there on a tested Node, and left alone on any other.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import test from 'ava';
import { packageFile } from '../../src/base/package-file.js';
import { IS_TESTED_NODE } from '../../src/base/tested-node.js';
import { scratchDir } from '../support/scratch.js';
import { outcomes, startShoal } from '../support/shoal.js';
import { linksTo, startSite } from '../support/site.js';

const onTestedNode = IS_TESTED_NODE ? test : test.skip;

onTestedNode('V8 knows each flag that the command sets', (t) => {
  const flags = [...readFileSync(packageFile('bin/tune-v8.ts'), 'utf8').matchAll(/setV8Flag\('(.+?)'\)/g)];
  t.not(flags.length, 0);
  for (const [, flag = ''] of flags) t.notThrows(() => execFileSync(process.execPath, [flag, '--eval', '']), flag);
});

// Node 20 cannot pass for a later one, since that would choose the other binding of RocksDB.
const UNTESTED = process.versions.node.startsWith('20.') ? '19.0.0' : '99.0.0';
const WATCH = `import v8 from 'node:v8'; import zlib from 'node:zlib';
  v8.setFlagsFromString = () => console.error('used: flags');
  const { createInflateRaw } = zlib;
  Object.defineProperty(zlib, 'createInflateRaw', { value: (...args) => {
    const inflater = createInflateRaw(...args);
    const { writeSync } = inflater._handle;
    inflater._handle.writeSync = function (...all) { console.error('used: handle'); writeSync.apply(this, all); };
    return inflater;
  } });`;

for (const [version, used] of [
  [process.versions.node, ['used: flags', 'used: handle']],
  [UNTESTED, []],
] as const) {
  onTestedNode(`a crawl on Node ${version} uses ${used.length} internals, and follows a packed page`, async (t) => {
    const home = { headers: { 'content-encoding': 'gzip' }, body: gzipSync(linksTo('/next')) };
    const site = await startSite(t, { '/': home, '/next': 'The end.' });
    const dir = scratchDir(t);
    const code = `${WATCH} Object.defineProperty(process.versions, 'node', { value: '${version}' });`;
    const NODE_OPTIONS = `--import=data:text/javascript,${encodeURIComponent(code)}`;
    const { stderr } = await startShoal(['crawl', site.url(), '--dir', dir], { NODE_OPTIONS }).done;
    t.deepEqual([...new Set(stderr.match(/used: \w+/g))].sort(), [...used]);
    t.like(await outcomes(dir, site.origin), { '/': 'FETCHED', '/next': 'FETCHED' });
  });
}
