// The nodes as they run on many machines: each a command with a directory of its own, over TLS.
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, credentials } from '@grpc/grpc-js';
import test, { type ExecutionContext } from 'ava';
import { openClient } from '../../../../cluster/client/open.js';
import { methodsOf } from '../../../../src/rpc/contracts.js';
import { makeAuthority, makeCertificate } from '../../../support/certificates.js';
import { startNats, TOKEN } from '../../../support/nats-server.js';
import { scratchDir } from '../../../support/scratch.js';
import { startShoal, until } from '../../../support/shoal.js';
import { linksTo, startSite } from '../../../support/site.js';

const STANDARD_CALLS = [
  '/grpc.health.v1.Health/Check',
  '/grpc.health.v1.Health/Watch',
  '/grpc.reflection.v1.ServerReflection/ServerReflectionInfo',
  '/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo',
];
const UNAUTHENTICATED = 16;

function startNode(t: ExecutionContext, args: string[], env: NodeJS.ProcessEnv) {
  const { child, done } = startShoal(args, env);
  let text = '';
  child.stderr?.on('data', (chunk) => {
    text += chunk;
  });
  const end = (signal: NodeJS.Signals) => {
    child.kill(signal);
    return done;
  };
  t.teardown(() => void child.kill('SIGKILL'));
  const logged = (message: string) =>
    text
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.message === message);
  async function says(message: string) {
    await until(() => logged(message).length > 0 || child.exitCode !== null);
    if (logged(message).length === 0) throw new Error(text);
    return logged(message)[0];
  }
  return { child, end, logged, says };
}

function codeWithoutToken(address: string, ca: string, path: string): Promise<number | undefined> {
  const options = { 'grpc.ssl_target_name_override': 'localhost', 'grpc.enable_http_proxy': 0 };
  const client = new Client(address, credentials.createSsl(Buffer.from(ca)), options);
  const same = (bytes: Buffer) => bytes;
  return new Promise<number | undefined>((resolve) => {
    client.makeUnaryRequest(path, same, same, Buffer.alloc(0), (error) => resolve(error?.code));
  }).finally(() => client.close());
}

test.serial('a cluster over TLS crawls, guards every call, and outlives its catalogs', async (t) => {
  const authority = makeAuthority('cluster');
  const identity = makeCertificate(['127.0.0.1', 'localhost'], { issuer: authority });
  const root = scratchDir(t);
  const tls = Object.entries({ ...identity, ca: authority.cert }).flatMap(([name, pem]) => {
    writeFileSync(join(root, name), pem);
    return [`--tls-${name}`, join(root, name)];
  });
  const nats = await startNats(t, identity);
  const env = { SHOAL_TOKEN: TOKEN, SHOAL_NATS: `tls://${nats.address}`, SHOAL_LEASE: '1s', SHOAL_HEARTBEAT: '200ms' };
  const node = (kind: string, id: string) =>
    startNode(t, [kind, '--id', id, '--dir', join(root, id), '--listen', '127.0.0.1:0', ...tls], env);
  async function clientOf(catalog: ReturnType<typeof node>) {
    const { address } = await catalog.says('Listening');
    const client = await openClient({ catalog: address, token: TOKEN, ca: authority.cert });
    t.teardown(() => client.close());
    return client;
  }
  /** A catalog that has waited too long for a loaded NATS starts over, and meanwhile refuses calls. */
  async function patiently<T>(call: () => Promise<T>): Promise<T> {
    let result: T | undefined;
    await until(async () => (result = await call().catch(() => undefined)));
    return result as T;
  }

  const shard = node('shard', 'far');
  const first = node('catalog', 'first');
  const viaFirst = await clientOf(first);
  const site = await startSite(t, { '/': linksTo('/a', '/b'), '*': 'leaf' });
  await patiently(() => viaFirst.catalog.addSeeds({ urls: [site.url()], allowPrivate: true }));
  await until(async () => {
    const { state, fetched } = await patiently(() => viaFirst.status());
    return state === 'finished' && fetched === 3;
  });
  t.deepEqual(readdirSync(join(root, 'far')), ['shards']);
  t.is((await patiently(() => viaFirst.page(site.url('/a')))).outcome, 'FETCHED');

  for (const [process, services] of [
    [first, ['Catalog']],
    [shard, ['Shard', 'Reader']],
  ] as const) {
    const { address } = await process.says('Listening');
    const paths = services.flatMap((service) => methodsOf(service).map(([, { path }]) => path));
    for (const path of [...paths, ...STANDARD_CALLS]) {
      t.is(await codeWithoutToken(address, authority.cert, path), UNAUTHENTICATED, path);
    }
  }

  const map = await patiently(() => viaFirst.catalog.getMap({}));
  const second = node('catalog', 'second');
  await second.says('Standing by');
  const viaSecond = await clientOf(second);
  t.deepEqual(await patiently(() => viaSecond.catalog.getMap({})), map, 'a second catalog passes calls on');

  first.child.kill('SIGSTOP');
  await second.says('In charge');
  first.child.kill('SIGCONT');
  await first.says('Standing by');
  t.deepEqual(await patiently(() => viaFirst.catalog.getMap({})), map, 'a thawed catalog gives way');

  await Promise.all([first.end('SIGKILL'), second.end('SIGKILL')]);
  await nats.restart();
  const viaThird = await clientOf(node('catalog', 'third'));
  t.deepEqual(await patiently(() => viaThird.catalog.getMap({})), map, 'a catalog in a new directory has the map');
  await patiently(() => viaThird.catalog.addSeeds({ urls: [site.url('/c')], allowPrivate: true }));
  await until(async () => (await patiently(() => viaThird.status())).fetched === 4);
  t.deepEqual([...new Set(site.paths())].filter((path) => !path.endsWith('.xml')).sort(), ['/', '/a', '/b', '/c']);
  t.is((await shard.end('SIGTERM')).code, 0);
});
