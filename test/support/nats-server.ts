// A real nats-server with JetStream on a loopback port, which the test can kill and start again.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ExecutionContext } from 'ava';
import { freeAddress } from '../../cluster/run/launcher/free-port.js';
import { natsProgram } from '../../cluster/run/launcher/nats-server.js';
import type { Identity } from './certificates.js';
import { scratchDir } from './scratch.js';

/** It starts with a digit and holds quotes, as a configuration file would misread. */
export const TOKEN = '12e4"$x\\#';

type TestNats = { address: string; restart(): Promise<void> };

export async function startNats(t: ExecutionContext, identity?: Identity): Promise<TestNats> {
  const folder = scratchDir(t);
  const address = await freeAddress();
  const { command, args, env } = natsProgram(folder, address, TOKEN);
  if (identity) {
    const pem = join(folder, 'identity.pem');
    writeFileSync(pem, identity.cert + identity.key);
    appendFileSync(join(folder, 'nats.conf'), `tls { cert_file: "${pem}", key_file: "${pem}", timeout: 60 }\n`);
  }
  let server: ChildProcess;
  const start = () =>
    new Promise<void>((resolve, reject) => {
      let log = '';
      server = spawn(command, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
      server.on('exit', () => reject(new Error(log)));
      server.stderr?.on('data', (chunk) => {
        log += chunk;
        if (log.includes('Server is ready')) resolve();
      });
    });
  const kill = async () => void (server.kill('SIGKILL') && (await once(server, 'exit')));
  t.teardown(kill);
  await start();
  return { address, restart: () => kill().then(start) };
}
