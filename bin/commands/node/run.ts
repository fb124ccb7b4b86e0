// The life of a node's process, from its flags to its exit code.
import { join } from 'node:path';
import { TOKEN } from '../../../cluster/directory/layout.js';
import { readText } from '../../../cluster/directory/safe-files.js';
import { jsonLog } from '../../../cluster/run/log.js';
import type { HealthCheck } from '../../../cluster/run/nodes/health.js';
import type { NodeOptions } from '../../../cluster/run/nodes/node-context.js';
import { ShoalError } from '../../../src/base/errors.js';
import { traceOf } from '../../../src/base/trace.js';
import { bearer } from '../../../src/rpc/token.js';
import { dirOf, fileOf } from '../../options/target.js';
import { type Call, EXIT, type Flags, textOf, usageError } from '../../terminal/command.js';
import { addressesOf, natsOf } from './addresses.js';
import { stopSignal, tellSupervisor } from './supervised.js';

/** Wrong flags are refused as by any command. From then on, all that the node says is JSON. */
export async function runNode(
  call: Call,
  { name, flags, defaultListen }: Readonly<{ name: string; flags: Flags; defaultListen: string }>,
  run: (options: NodeOptions) => Promise<void>,
): Promise<number> {
  const dir = dirOf(call, undefined);
  const [cert, key, ca] = await Promise.all(['tls-cert', 'tls-key', 'tls-ca'].map((flag) => pemOf(flags, flag)));
  const tls = cert && key && ca ? { cert, key, ca } : undefined;
  if (!tls && (cert || key)) throw usageError('TLS needs --tls-cert, --tls-key and --tls-ca. Give all three.');
  const addresses = addressesOf(flags, textOf(flags, 'listen') ?? defaultListen, tls !== undefined);
  const servers = natsOf(flags, ca);
  const token = await tokenOf(call, flags, dir);

  const log = jsonLog(name);
  const signal = stopSignal(call);
  let checkHealth: HealthCheck = () => ({ trouble: 'It is starting, or waiting for NATS.' });
  const reportHealth = (ask: HealthCheck): void => {
    checkHealth = ask;
  };
  try {
    const { serveHealth } = await import('../../../cluster/run/nodes/health.js');
    const health = await serveHealth(textOf(flags, 'metrics') ?? '127.0.0.1:0', () => checkHealth());
    log('info', 'Serving /metrics and /healthz', { url: `http://${health.address}` });
    tellSupervisor(call, health.address);
    await run({ dir, token, nats: { ...servers, token }, ...addresses, tls, log, signal, reportHealth }).finally(
      health.close,
    );
    log('info', 'Stopped');
    return EXIT.done;
  } catch (error) {
    const known = error instanceof ShoalError ? error : undefined;
    log('error', known?.message ?? traceOf(error), { code: known?.code });
    return known?.blame === 'input' ? EXIT.usage : EXIT.halted;
  }
}

async function tokenOf({ env }: Call, flags: Flags, dir: string): Promise<string> {
  const token = (
    (await fileOf(flags, 'token-file')) ??
    (env.SHOAL_TOKEN?.trim() || readText(join(dir, TOKEN)))
  )?.trim();
  if (!token)
    throw usageError(
      "A node needs the cluster's token, which is NATS's too. Set SHOAL_TOKEN, or give --token-file FILE.",
    );
  bearer(token);
  return token;
}

async function pemOf(flags: Flags, name: string): Promise<string | undefined> {
  const text = await fileOf(flags, name);
  if (text?.includes('-----BEGIN') === false)
    throw usageError(`--${name}: The file is not PEM. Convert it with openssl.`);
  return text;
}
