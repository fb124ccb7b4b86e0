// The nats-server of a cluster on one machine.
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ShoalError } from '../../../src/base/errors.js';
import { findProgram } from '../../../src/base/find-program.js';
import { packageFile } from '../../../src/base/package-file.js';
import type { Program } from './child.js';

/** Debian's is in /usr/sbin, which is not on an ordinary user's PATH. `make` may have put one in .tools. */
export function findNatsServer(): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', packageFile('.tools/bin')];
  const found = findProgram(['nats-server'], folders);
  if (found) return found;
  const install = process.platform === 'darwin' ? 'brew install nats-server' : 'sudo apt-get install nats-server';
  throw new ShoalError('NO_NATS_SERVER', 'halted', `A cluster needs nats-server. This installs it: ${install}`);
}

/** It keeps its files in `folder`. The token reaches it in a variable, so that neither a file nor `ps` shows it. */
export function natsProgram(folder: string, address: string, token: string): Program {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const config = join(folder, 'nats.conf');
  writeFileSync(config, `listen: "${address}"\nauthorization { token: $NATS_TOKEN }\n`);
  return {
    name: 'nats',
    command: findNatsServer(),
    args: ['--config', config, '--jetstream', '--store_dir', folder],
    // The server reads the variable as a piece of its configuration, where 12ab is no string.
    env: { NATS_TOKEN: JSON.stringify(token) },
    isShoal: false,
  };
}
