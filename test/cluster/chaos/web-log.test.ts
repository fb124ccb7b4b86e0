// The chaos tests are only as good as their witness.
import { get } from 'node:http';
import test from 'ava';
import { startGeneratedWeb } from '../../support/generated-web.js';
import { until } from '../../support/shoal.js';

test('the log shows two open requests, a short rest and a repeat', async (t) => {
  const web = await startGeneratedWeb(t, { seed: 1, hosts: 2, pages: 1 });
  const { port } = new URL(web.seed);
  const ask = (host: string, path: string) =>
    new Promise((resolve) => {
      const request = get({ host: '127.0.0.1', port, path, headers: { host } }, (reply) => reply.resume());
      request.on('error', resolve).on('close', resolve);
    });
  web.override('site1.test', { '/never': () => {} });

  await ask('site0.test', '/');
  await ask('site0.test', '/');
  t.deepEqual(web.log.rudeness(0), []);
  t.regex(web.log.rudeness(3_600_000).join(), /^site0.test\/ came \d+ ms after \/$/);
  t.deepEqual(web.log.repeats(), ['site0.test/']);

  void ask('site1.test', '/never');
  await until(() => web.log.requests.length === 3);
  await ask('site1.test', '/');
  t.deepEqual(web.log.rudeness(0), ['site1.test/ came while /never was open']);
});
