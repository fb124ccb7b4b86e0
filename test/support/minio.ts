// A real S3-compatible server on loopback, behind a door that a test can shut.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Server } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { pipeline } from 'node:stream';
import type { ExecutionContext } from 'ava';
import { AwsClient } from 'aws4fetch';
import { packageFile } from '../../src/base/package-file.js';
import { until } from './shoal.js';

const TOOLS = packageFile('.tools/minio/bin');
export const MINIO = [TOOLS, ...(process.env.PATH ?? '').split(delimiter)]
  .map((folder) => join(folder, 'minio'))
  .find(existsSync);
export const KEYS = { accessKeyId: 'shoal-test-key', secretAccessKey: 'shoal-test-secret' };
export const BUCKET = 'crawls';

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return (server.address() as AddressInfo).port;
}

export async function startMinio() {
  const folder = mkdtempSync(join(tmpdir(), 'shoal-minio-'));
  const probe = createServer();
  const port = await listen(probe);
  await once(probe.close(), 'close');
  const env = {
    HOME: folder,
    MINIO_ROOT_USER: KEYS.accessKeyId,
    MINIO_ROOT_PASSWORD: KEYS.secretAccessKey,
    MINIO_BROWSER: 'off',
    MINIO_UPDATE: 'off',
  };
  const args = ['server', '--quiet', '--address', `127.0.0.1:${port}`, join(folder, 'data')];
  const child = spawn(MINIO as string, args, { env, stdio: 'ignore' });
  const exited = once(child, 'exit');
  const client = new AwsClient({ ...KEYS, service: 's3', region: 'us-east-1', retries: 0 });
  const bucketUrl = `http://127.0.0.1:${port}/${BUCKET}`;
  await until(async () => {
    if (child.exitCode !== null) throw new Error(`minio exited with ${child.exitCode}`);
    const response = await client.fetch(bucketUrl, { method: 'PUT' }).catch(() => undefined);
    return response?.ok || response?.status === 409;
  });
  const urlOf = (key: string) => `${bucketUrl}/${key.split('/').map(encodeURIComponent).join('/')}`;
  return {
    /** As another program would, with no checksum. Without a body, it deletes the object. */
    async replace(key: string, body?: Buffer): Promise<void> {
      await client.fetch(urlOf(key), { method: body ? 'PUT' : 'DELETE', body });
    },
    async object(key: string): Promise<Buffer | undefined> {
      const response = await client.fetch(urlOf(key));
      const bytes = Buffer.from(await response.arrayBuffer());
      return response.ok ? bytes : undefined;
    },
    /** A bucket that keeps each object for a day. Gives a way to ask for an object's headers. */
    async lockedBucket(name: string) {
      const url = `http://127.0.0.1:${port}/${name}`;
      await client.fetch(url, { method: 'PUT', headers: { 'x-amz-bucket-object-lock-enabled': 'true' } });
      const rule = '<Rule><DefaultRetention><Mode>GOVERNANCE</Mode><Days>1</Days></DefaultRetention></Rule>';
      const body = `<ObjectLockConfiguration><ObjectLockEnabled>Enabled</ObjectLockEnabled>${rule}</ObjectLockConfiguration>`;
      await client.fetch(`${url}?object-lock`, { method: 'PUT', body });
      const headers = { 'x-amz-checksum-mode': 'ENABLED' };
      return async (key: string) => (await client.fetch(`${url}/${key}`, { method: 'HEAD', headers })).headers;
    },
    /** `env` leads to the server through the door, and overrides every AWS variable of whoever runs the tests. */
    async door(t: ExecutionContext) {
      const state = { isOpen: true };
      const server = createServer((socket) =>
        state.isOpen ? pipeline(socket, connect(port, '127.0.0.1'), socket, () => {}) : socket.destroy(),
      );
      const endpoint = `http://127.0.0.1:${await listen(server)}`;
      t.teardown(() => void server.close());
      return Object.assign(state, {
        env: {
          AWS_ACCESS_KEY_ID: KEYS.accessKeyId,
          AWS_SECRET_ACCESS_KEY: KEYS.secretAccessKey,
          AWS_SESSION_TOKEN: '',
          AWS_REGION: 'us-east-1',
          AWS_ENDPOINT_URL_S3: '',
          AWS_ENDPOINT_URL: endpoint,
        },
      });
    },
    async stop(): Promise<void> {
      child.kill('SIGKILL');
      await exited;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
