import { execFileSync } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, credentials, Metadata, status } from '@grpc/grpc-js';
import test, { type ExecutionContext } from 'ava';
import { ShoalError } from '../../../src/base/errors.js';
import { packageFile } from '../../../src/base/package-file.js';
import { type Clock, systemClock } from '../../../src/ports/clock.js';
import { type ClientOptions, RpcClients } from '../../../src/rpc/client.js';
import { serve } from '../../../src/rpc/server.js';
import type { ServeOptions } from '../../../src/rpc/services.js';
import { scratchDir } from '../../support/scratch.js';

const token = 'secret';
const listen = '127.0.0.1:0';
const CAPTURE = { file: 'f', offset: 2 ** 40, length: 1, digest: '', atMs: 0, status: 200 };
const PAUSABLE = { Catalog: { pause: async () => ({}) } };

async function start(t: ExecutionContext, services: any, more: Partial<ServeOptions & ClientOptions> = {}) {
  const server = await serve({ listen, token, services, tls: more.tls });
  const clients = new RpcClients({ token: more.token ?? token, ca: more.ca, clock: more.clock });
  t.teardown(() => {
    clients.close();
    return server.close();
  });
  const { address } = server;
  return {
    server,
    address,
    catalog: clients.service('Catalog', address),
    shard: clients.service('Shard', address),
    reader: clients.service('Reader', address),
  };
}

const first = <T>(stream: AsyncIterable<T>) => stream[Symbol.asyncIterator]().next();
const never = () => new Promise(() => {});

test('messages arrive as the generated types describe them', async (t) => {
  const claim = { role: 'CODE', seed: 's', depth: 0, nesting: 0 } as const;
  const batch = { planVersion: 2 ** 40, relay: false, offers: [{ url: 'u', claim }, { url: '' }] };
  const { shard, catalog } = await start(t, {
    Shard: {
      offer: async (request: unknown) => t.deepEqual(request, batch) && { refused: [], epoch: 0 },
      fetch: async () => ({ status: undefined, body: Buffer.alloc(0) }),
      putFile: async ({ bytes }: { bytes: Buffer }) => ({ length: bytes.length }),
    },
    Catalog: { getStatus: async () => ({ byStatus: { 200: 2 ** 40 } }) },
  });
  t.deepEqual(await shard.offer(batch), { refused: [], epoch: 0 });
  t.deepEqual(await shard.fetch({ url: 'u' }), { body: Buffer.alloc(0), headers: [] });
  t.deepEqual((await catalog.getStatus({})).byStatus, { 200: 2 ** 40 });
  t.deepEqual(await shard.putFile({ name: '', offset: 0, bytes: Buffer.alloc(12e6) }), { length: 12e6 });
});

test('an error keeps its code, blame and message, and follows the messages sent before it', async (t) => {
  const { catalog, reader } = await start(t, {
    Catalog: {
      pause: () => Promise.reject(new ShoalError('ODD', 'input', 'Größe: 100%\nTry again.')),
      resume: () => Promise.reject(new TypeError('a bug')),
    },
    Reader: {
      async *readCapture() {
        yield* ['a', 'b'].map((text) => ({ bytes: Buffer.from(text) }));
        throw new ShoalError('WORN', 'halted', 'Worn out.');
      },
    },
  });
  t.like(await t.throwsAsync(catalog.pause({})), { code: 'ODD', blame: 'input', message: 'Größe: 100%\nTry again.' });
  await t.throwsAsync(catalog.resume({}), { code: 'RPC_FAILED', message: /a bug/ });
  let read = '';
  const error = await t.throwsAsync(async () => {
    for await (const { bytes } of reader.readCapture(CAPTURE)) read += bytes;
  });
  t.like(error, { code: 'WORN', blame: 'halted', message: 'Worn out.' });
  t.is(read, 'ab');
});

test('every service needs the token', async (t) => {
  const tripwire = new Proxy({}, { get: () => () => t.fail('the call got through') });
  const services = { Catalog: tripwire, Shard: tripwire, Reader: tripwire };
  const { address, catalog, shard, reader } = await start(t, services, { token: 'wrong' });
  for (const call of [() => catalog.pause({}), () => shard.fetch({ url: '' }), () => first(reader.verifyFiles({}))]) {
    await t.throwsAsync(call, { code: 'UNAUTHENTICATED', message: /SHOAL_TOKEN/ });
  }

  const plain = new Client(address, credentials.createInsecure(), { 'grpc.enable_http_proxy': 0 });
  t.teardown(() => plain.close());
  const same = (bytes: Buffer) => bytes;
  const LIST_SERVICES = '\x3a\x00';
  const DESCRIBE_STATUS = '\x22\x0fshoal.v1.Status';
  for (const [path, request, reply] of [
    ['/grpc.health.v1.Health/Check', '', '\x08\x01'],
    ['/grpc.reflection.v1.ServerReflection/ServerReflectionInfo', LIST_SERVICES, 'shoal.v1.Reader'],
    ['/grpc.reflection.v1.ServerReflection/ServerReflectionInfo', DESCRIBE_STATUS, 'ByOutcomeEntry'],
  ] as const) {
    const ask = (metadata: Metadata) =>
      once(plain.makeServerStreamRequest(path, same, same, Buffer.from(request), metadata).on('error', same), 'data');
    await t.throwsAsync(ask(new Metadata()), { code: status.UNAUTHENTICATED });
    const [bytes] = await ask(Metadata.fromHttp2Headers({ authorization: `Bearer ${token}` }));
    t.true(bytes.includes(reply));
  }
});

test('a stream waits for its consumer, and ends when the consumer stops', async (t) => {
  const producer = new EventEmitter();
  let produced = 0;
  const { reader, catalog } = await start(t, {
    ...PAUSABLE,
    Reader: {
      async *readCapture() {
        try {
          for (; produced < 1000; produced++) yield { bytes: Buffer.alloc(64 * 1024) };
        } finally {
          producer.emit('ended');
        }
      },
    },
  });
  const ended = once(producer, 'ended');
  for await (const _ of reader.readCapture(CAPTURE)) {
    // Each round trip on the same connection is a chance for the server to run ahead.
    for (let i = 0; i < 100; i++) await catalog.pause({});
    break;
  }
  await ended;
  t.true(produced < 40, `${produced} were produced`);
});

test('a silent server is unreachable, but a slow consumer is no fault', async (t) => {
  const timers = new Set<() => void>();
  const clock: Clock = {
    ...systemClock,
    // Puts a call's deadline in the past.
    nowMs: () => Date.now() - 30_000,
    after(_waitMs, action) {
      timers.add(action);
      return () => timers.delete(action);
    },
  };
  async function* verifyFiles() {
    yield {};
    await never();
  }
  const { catalog, reader } = await start(t, { Catalog: { pause: never }, Reader: { verifyFiles } }, { clock });
  await t.throwsAsync(catalog.pause({}), { code: 'UNREACHABLE', message: /in time/ });
  const stream = reader.verifyFiles({})[Symbol.asyncIterator]();
  await stream.next();
  t.is(timers.size, 0);
  const waiting = stream.next();
  await new Promise(setImmediate);
  for (const fire of timers) fire();
  await t.throwsAsync(waiting, { code: 'UNREACHABLE', message: /sent nothing/ });
});

test('a server closes without waiting for open calls', async (t) => {
  const calls = new EventEmitter();
  const { server, catalog } = await start(t, { Catalog: { pause: () => calls.emit('call') && never() } });
  const failed = t.throwsAsync(catalog.pause({}), { code: 'UNREACHABLE' });
  await once(calls, 'call');
  await server.close();
  await failed;
});

function certificateFor(t: ExecutionContext, name: string): any {
  const cwd = scratchDir(t);
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key -out cert -subj /CN=shoal';
  execFileSync('openssl', [...request.split(' '), '-addext', `subjectAltName=${name}`], { cwd, stdio: 'ignore' });
  return { cert: readFileSync(join(cwd, 'cert'), 'utf8'), key: readFileSync(join(cwd, 'key'), 'utf8') };
}

test('a trusted certificate for another name is refused', async (t) => {
  const tls = certificateFor(t, 'DNS:shoal.invalid');
  const { catalog } = await start(t, PAUSABLE, { tls, ca: tls.cert });
  await t.throwsAsync(catalog.pause({}), { code: 'UNREACHABLE', message: /does not match/ });
});

test('TLS works with the right authority only', async (t) => {
  const tls = certificateFor(t, 'IP:127.0.0.1');
  const { catalog, address } = await start(t, PAUSABLE, { tls, ca: tls.cert });
  t.deepEqual(await catalog.pause({}), {});
  for (const useTls of [true, false]) {
    const clients = new RpcClients({ token, tls: useTls });
    t.teardown(() => clients.close());
    await t.throwsAsync(clients.service('Catalog', address).pause({}), { code: 'UNREACHABLE' });
  }
});

test('what cannot be served is refused at the start', async (t) => {
  const { address } = await start(t, {});
  for (const [wrong, code] of [
    [{ listen: address }, 'CANNOT_LISTEN'],
    [{ listen: '7400' }, 'BAD_ADDRESS'],
    [{ token: '' }, 'BAD_TOKEN'],
    [{ tls: { cert: 'x', key: 'y' } }, 'BAD_CERTIFICATE'],
  ] as const) {
    await t.throwsAsync(serve({ listen, token, services: {}, ...wrong }), { code });
  }
});

test('a server that nobody calls never loads gRPC', (t) => {
  const script = `const { serve } = await import('${packageFile('dist/src/rpc/server.js')}');
    await (await serve({ listen: '${listen}', token: 't', services: {} })).close();
    console.log(process.moduleLoadList.includes('NativeModule http2'));`;
  const output = execFileSync(process.execPath, ['--input-type=module', '-e', script]);
  t.is(String(output).trim(), 'false');
});
