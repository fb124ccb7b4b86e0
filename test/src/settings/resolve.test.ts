import { readFileSync } from 'node:fs';
import test from 'ava';
import { packageFile } from '../../../src/base/package-file.js';
import { VERSION } from '../../../src/base/version.js';
import { describeSettings } from '../../../src/settings/describe.js';
import { gatherSettings } from '../../../src/settings/gather.js';
import { checkGiven, mergeGiven, PROJECT_URL, resolveSettings } from '../../../src/settings/resolve.js';
import type { Given, Settings } from '../../../src/settings/settings.js';
import { SETTINGS } from '../../../src/settings/table.js';
import { FAMILIES, TEXT_FAMILIES } from '../../../src/web/http/family.js';

const CASES: [Given, Partial<Settings>][] = [
  [
    {},
    {
      scope: 'host',
      assets: 'code',
      delayMs: 1000,
      loopbackDelayMs: 0,
      userAgent: `shoal/${VERSION} (+${PROJECT_URL})`,
    },
  ],
  [{ scope: 'web' }, { assets: 'none', delayMs: 15_000, maxPagesPerHost: 100_000 }],
  [
    { scope: 'web', delay: 5 },
    { delayMs: 5, loopbackDelayMs: 5 },
  ],
  [
    { 'max-depth': 0, 'max-pages': null },
    { maxDepth: 0, maxPages: undefined },
  ],
  [{ preset: 'archive' }, { assets: 'all', types: [...FAMILIES], maxSizeBytes: 250e6 }],
  [
    { preset: 'archive', assets: 'code', 'max-size': 9 },
    { assets: 'code', maxSizeBytes: 9 },
  ],
  [{ types: ['pdf'] }, { types: [...TEXT_FAMILIES, 'pdf'] }],
  [{ types: ['pdf', 'html'] }, { types: ['html', 'pdf'] }],
  [{ contact: 'https://a.example/' }, { userAgent: `shoal/${VERSION} (+https://a.example/)` }],
  [{ 'user-agent': 'Bot/1' }, { userAgent: `Bot/1 shoal/${VERSION} (+${PROJECT_URL})` }],
  [{ 'user-agent': 'Bot (https://a.example/shoal)' }, { userAgent: `Bot (https://a.example/shoal) shoal/${VERSION}` }],
  [{ 'user-agent': 'Shoal (https://a.example/)' }, { userAgent: 'Shoal (https://a.example/)' }],
  [
    { header: ['X-A: é', 'authorization: old'], 'basic-auth': 'me:pw' },
    { secretHeaders: ['X-A', '\xc3\xa9', 'Authorization', 'Basic bWU6cHc='] },
  ],
];

for (const [given, expected] of CASES) {
  test(`${JSON.stringify(given)} resolves`, (t) => {
    const settings = resolveSettings(given);
    for (const [field, value] of Object.entries(expected)) t.deepEqual(settings[field as keyof Settings], value, field);
  });
}

test('none lifts the limit on pages a host, also where there is one by default', async (t) => {
  const { given } = await gatherSettings({ flags: { 'max-pages-per-host': 'none' }, env: {} });
  t.is(resolveSettings(mergeGiven({ scope: 'web', 'max-pages-per-host': 5 }, given)).maxPagesPerHost, undefined);
});

test('a cookie that is not ASCII is sent as UTF-8', (t) => {
  const cookie = { name: 'a', value: '€', domain: 'a.example', hostOnly: true, path: '/', secure: false };
  t.deepEqual(resolveSettings({ cookies: [cookie] }).cookies, [{ ...cookie, value: '\xe2\x82\xac' }]);
});

test('fresh settings replace remembered ones, and null removes them', (t) => {
  const merged = mergeGiven({ delay: 1, exclude: ['/a'], 'max-pages': 5 }, { exclude: ['/b'], 'max-pages': null });
  t.deepEqual(merged, { delay: 1, exclude: ['/b'] });
});

for (const json of [
  '{"basic-auth": hunter2',
  '[]',
  '{"max-page":1}',
  '{"__proto__":{}}',
  '{"delay":"1s"}',
  '{"concurrency":0}',
  '{"scope":"world"}',
  '{"exclude":"/a"}',
  '{"header":["X: hunter2\\r\\nY: 1"]}',
  '{"cookies":[{"name":"a","value":"hunter2"}]}',
]) {
  test(`${json} is refused on arrival`, (t) => {
    t.notRegex(t.throws(() => checkGiven(json), { code: 'BAD_SETTING' }).message, /hunter2/);
  });
}

test('no secret and no file content is described', (t) => {
  const described = describeSettings({
    header: ['X-Token: hunter2'],
    'basic-auth': 'me:hunter2',
    proxy: 'http://hunter2:hunter2@proxy.example:3128',
    cookies: [{ name: 'a', value: 'hunter2', domain: 'a.example', hostOnly: true, path: '/', secure: false }],
    'robots-file': 'hunter2',
    ca: 'hunter2',
  });
  t.notRegex(JSON.stringify(described), /hunter2/);
  t.is(described.filter(({ given, value }) => given && value !== null).length, 6);
});

test('what is described can be typed again, to the same effect', async (t) => {
  const given = { scope: 'web', preset: 'archive', delay: 1234, 'max-bytes': 2 ** 30, 'strip-param': ['sid'] };
  const flags = Object.fromEntries(
    describeSettings(given).map(({ name, value }) => [name, Array.isArray(value) ? value : String(value ?? 'none')]),
  );
  t.deepEqual(resolveSettings((await gatherSettings({ flags, env: {} })).given), resolveSettings(given));
});

test('the defaults that help names are the real ones', async (t) => {
  const flags = Object.fromEntries(
    SETTINGS.flatMap(({ name, help }) => {
      const stated = /\(default: (\w+)[;)]/.exec(help)?.[1];
      return stated === undefined ? [] : [[name, stated]];
    }),
  );
  const stated = resolveSettings((await gatherSettings({ flags, env: {} })).given);
  t.true(Object.keys(flags).length > 10);
  t.deepEqual({ ...stated, loopbackDelayMs: 0 }, resolveSettings({}));
});

test("the manual's table is the table of settings", (t) => {
  const manual = readFileSync(packageFile('docs/settings.md'), 'utf8');
  const rows = SETTINGS.map(({ group, name, value, repeatable, help }) => {
    const flag = `--${name}${value ? ` ${value.replaceAll('|', '\\|')}` : ''}`;
    return `| \`${flag}\`${repeatable ? ' …' : ''} | ${group} | ${help} |`;
  });
  t.deepEqual(manual.match(/^\| `--.*/gm), rows);
});
