import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rootCertificates } from 'node:tls';
import test, { type ExecutionContext } from 'ava';
import { gatherSettings, type Sources } from '../../../src/settings/gather.js';
import { checkGiven } from '../../../src/settings/resolve.js';
import { scratchDir } from '../../support/scratch.js';

type Case = Partial<Sources> & { yaml?: string; files?: Record<string, string | Buffer> };

async function gather(t: ExecutionContext, { flags = {}, env = {}, yaml, files = {} }: Case) {
  const folder = scratchDir(t);
  for (const [name, content] of Object.entries({ ...files, 'shoal.yaml': yaml ?? '' })) {
    writeFileSync(join(folder, name), content);
  }
  const gathered = await gatherSettings({ flags, env, configPath: join(folder, 'shoal.yaml') });
  t.deepEqual(checkGiven(JSON.stringify(gathered.given)), gathered.given, 'what is gathered survives as JSON');
  return { ...gathered, folder };
}

test('a flag wins over a variable, and a variable over a key', async (t) => {
  const { given } = await gather(t, {
    flags: { 'max-pages': '1', exclude: ['/a'], 'ignore-query': false },
    env: { SHOAL_MAX_PAGES: '2', SHOAL_MAX_DEPTH: '2', SHOAL_RETRIES: '' },
    yaml: 'max-pages: 3\nmax_depth: 3\nretries:\u00a03\nexclude: [/b]\nignoreQuery: yes',
  });
  t.deepEqual(given, { 'max-pages': 1, 'max-depth': 2, retries: 3, exclude: ['/a'], 'ignore-query': false });
});

test('values take their stored form', async (t) => {
  const { given } = await gather(t, {
    flags: { delay: '2s', types: ['PDF, image'], dns: '192.0.2.1', proxy: 'proxy.example:3128', scope: 'Site' },
    env: { SHOAL_INCLUDE: '/a,b\n/c', SHOAL_ALLOW_NET: '10.0.0.0/8,fd00::/8', SHOAL_CONTACT: 'me@example.com' },
    yaml: 'max-size: 1MiB\nheader:\n  X-Pin: 0123\nstrip-param: no',
  });
  t.deepEqual(given, {
    delay: 2000,
    types: ['pdf', 'image'],
    dns: '192.0.2.1:53',
    proxy: 'http://proxy.example:3128',
    scope: 'site',
    include: ['/a,b', '/c'],
    'allow-net': ['10.0.0.0/8', 'fd00::/8'],
    contact: 'mailto:me@example.com',
    'max-size': 2 ** 20,
    header: ['X-Pin: 0123'],
    'strip-param': ['no'],
  });
});

test('none clears a setting, unless it is one of its choices', async (t) => {
  const flags = { 'max-pages': 'none', exclude: ['none'], cookies: false, assets: false, timeout: 'none' };
  const { given, warnings } = await gather(t, { flags, yaml: 'proxy:\n' });
  t.deepEqual(given, { 'max-pages': null, exclude: null, cookies: null, assets: 'none', timeout: null, proxy: null });
  t.regex(warnings.join(), /^--timeout: none brings back the default \(60s\)[^,]*$/);
});

test('a file gives seeds, a folder and paths relative to itself', async (t) => {
  const { given, seeds, dir, folder } = await gather(t, {
    yaml: 'seeds: [example.com]\ndir: out\nrobots-file: robots.txt\nca: ca.pem',
    files: {
      'robots.txt': Buffer.from('\uFEFFUser-agent: *\r\nDisallow: /é', 'utf16le'),
      'ca.pem': `-----BEGIN PRIVATE KEY-----\nhunter2\n-----END PRIVATE KEY-----\n${rootCertificates[0]}`,
    },
  });
  t.deepEqual([seeds, dir], [['https://example.com/'], join(folder, 'out')]);
  t.is(given['robots-file'], 'User-agent: *\nDisallow: /é');
  t.is(String(given.ca).replace(/\s/g, ''), rootCertificates[0]!.replace(/\s/g, ''));
});

test('only a variable that is near a setting gives a warning', async (t) => {
  const { warnings } = await gather(t, { env: { SHOAL_MAXPAGES: '1', SHOAL_BUILD_NUMBER: '7' } });
  t.deepEqual(warnings, ['SHOAL_MAXPAGES is no setting, and was ignored. Did you mean SHOAL_MAX_PAGES?']);
});

const COOKIES = [
  { name: 'a', value: 'x=1', domain: 'a.example', hostOnly: false, path: '/', secure: true, expiresAtMs: 1.9e12 },
  { name: 'b', value: '', domain: 'b.example', hostOnly: true, path: '/p', secure: false },
];
const exported = (expiry: object, session: object) => [
  { name: 'a', value: 'x=1', domain: '.A.example', secure: true, ...expiry },
  { name: 'b', value: '', domain: 'b.example', path: '/p', ...session },
];

for (const [title, content] of Object.entries({
  'cookies.txt':
    '# Cookies\r\n#HttpOnly_.a.example\tTRUE\t/\tTRUE\t1900000000\ta\tx=1\r\nb.example\tFALSE\t/p\tFALSE\t0\tb\t',
  'cookies.txt with spaces': '.a.example  TRUE  /  TRUE  1900000000  a  x=1\nb.example:8080 FALSE /p FALSE 0 b',
  "cookies.txt with no session's expiry":
    '.a.example\tTRUE\t/\tTRUE\t1900000000\ta\tx=1\nb.example\tFALSE\t/p\tFALSE\t\tb\t',
  "an extension's JSON": JSON.stringify(exported({ expirationDate: 1.9e9 }, { session: true })),
  "a driver's JSON": JSON.stringify({ cookies: exported({ expires: 1.9e9 }, { expires: -1 }) }),
})) {
  test(`cookies are read from ${title}`, async (t) => {
    t.deepEqual((await gather(t, { yaml: 'cookies: jar', files: { jar: content } })).given.cookies, COOKIES);
  });
}

const REFUSALS: [Case, RegExp][] = [
  [{ flags: { 'max-page': '1' } }, /Did you mean --max-pages\?/],
  [{ yaml: '\ndealy: 1s' }, /line 2: "dealy" is no setting. Did you mean delay\?/],
  [{ yaml: 'max-pages: 1\nmaxPages: 2' }, /given twice/],
  [{ yaml: 'delay: [1s, 2s]' }, /one value/],
  [{ yaml: 'exclude: *.pdf' }, /single quotes/],
  [{ yaml: '```yaml\nscope: host\ndelay: 1s\n```' }, /line 1: This is a Markdown code fence/],
  [{ yaml: 'basic-auth: "me:hunter2' }, /line 1: This is not valid YAML/],
  [{ yaml: 'basic-auth: !hunter2' }, /not valid YAML/],
  [{ yaml: 'basic-auth:me:hunter2' }, /holds no settings/],
  [{ yaml: 'seeds: urls.txt' }, /--seeds FILE/],
  [{ env: { SHOAL_DELAY: '5' } }, /^SHOAL_DELAY: "5" needs a unit/],
  [{ env: { SHOAL_LEGACY_TLS: 'maybe' } }, /true or false/],
  [{ flags: { delay: true } }, /needs a value/],
  [{ flags: { concurrency: '0', scope: 'hots' } }, /at least 1.*\n.*Did you mean host\?/],
  [{ flags: { timeout: '30d' } }, /at most 24d/],
  [{ flags: { types: 'images' } }, /Did you mean image\?/],
  [{ flags: { include: ['re:('] } }, /^--include: /],
  [{ flags: { 'allow-net': ['10.0.0.0/33'] } }, /not a range/],
  [{ flags: { dns: 'dns.example:53' } }, /not an IP address/],
  [{ flags: { header: ['Bearer hunter2'] } }, /a name, a colon and a value/],
  [{ flags: { header: ['X-A: hunter2\r\nX-B: 1'] } }, /X-A has a line break/],
  [{ flags: { header: ['Host: hunter2'] } }, /decides Host itself/],
  [{ flags: { header: ['user-agent: x'] } }, /Use --user-agent/],
  [{ flags: { 'user-agent': 'a\nb' } }, /one line/],
  [{ flags: { 'basic-auth': 'hunter2' } }, /USER:PASSWORD/],
  [{ flags: { proxy: 'socks5://me:hunter2@proxy.example' } }, /Write the proxy as/],
  [{ flags: { contact: 'https://me:hunter2@example.com' } }, /Take the login out/],
  [{ flags: { cookies: 'sid=hunter2' } }, /--cookies: The file does not exist/],
  [{ yaml: 'cookies: jar', files: { jar: '#\nsid=hunter2' } }, /Line 2 is not a cookie/],
  [{ yaml: 'cookies: jar', files: { jar: '[hunter2' } }, /not valid JSON/],
  [{ yaml: 'cookies: jar', files: { jar: '[{"domain":"a.example","name":"a","value":"hunter2\\nx"}]' } }, /Cookie 1/],
  [{ yaml: 'ca: ca.pem', files: { 'ca.pem': 'text' } }, /no PEM certificate/],
  [{ yaml: 'robots-file: big', files: { big: '#'.repeat(600_000) } }, /larger than 512kB/],
];

for (const [index, [sources, message]] of REFUSALS.entries()) {
  test(`refusal ${index + 1} says ${message.source}, and no secret`, async (t) => {
    const error = await t.throwsAsync(gather(t, sources), { name: 'ShoalError', message });
    t.notRegex(error.message, /hunter2/);
  });
}
