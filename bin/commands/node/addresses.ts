// Where a node listens, and where it finds NATS. Beyond loopback each needs TLS, or else --insecure.
import { BlockList, isIP } from 'node:net';
import type { NatsOptions } from '../../../cluster/run/nats/connection.js';
import type { NodeOptions } from '../../../cluster/run/nodes/node-context.js';
import { joinHostPort, splitHostPort } from '../../../src/base/host-port.js';
import { type Flags, textOf, usageError } from '../../terminal/command.js';

export const DEFAULT_NATS = 'nats://127.0.0.1:4222';

export function addressesOf(flags: Flags, listen: string, hasTls: boolean): Pick<NodeOptions, 'listen' | 'advertise'> {
  const { host } = splitHostPort(listen);
  if (!isLoopback(host) && !hasTls && flags.insecure !== true) {
    throw usageError(`${listen} is beyond loopback. Give --tls-cert, --tls-key and --tls-ca, or else --insecure.`);
  }
  const given = textOf(flags, 'advertise') ?? joinHostPort(host, 0);
  const advertise = /:\d+$/.test(given) ? given : `${given}:0`;
  if (/^[0.:]+$/.test(splitHostPort(advertise).host)) {
    throw usageError(
      'Other nodes cannot call a wildcard address. Say where they reach this one, with --advertise HOST.',
    );
  }
  return { listen, advertise };
}

export function natsOf(flags: Flags, ca: string | undefined): Omit<NatsOptions, 'token'> {
  const urls = (textOf(flags, 'nats') ?? DEFAULT_NATS).split(',').map((text) => {
    const written = text.includes('://') ? text.trim() : `nats://${text.trim()}`;
    const url = URL.canParse(written) ? new URL(written) : undefined;
    // The text is not echoed, as it may hold a secret.
    if (!url?.hostname || !/^(nats|tls):$/.test(url.protocol))
      throw usageError('--nats: Write nats://HOST:PORT or tls://HOST:PORT.');
    if (url.username || url.password)
      throw usageError('--nats: Anyone can read a command line. Put the token in SHOAL_TOKEN or --token-file.');
    return url;
  });
  const hasTls = urls.some(({ protocol }) => protocol === 'tls:');
  const exposed = urls.find(({ hostname }) => !isLoopback(hostname.replace(/^\[|\]$/g, '')));
  if (exposed && !hasTls && flags.insecure !== true) {
    throw usageError(
      `--nats: ${exposed.host} is beyond loopback. Write tls://${exposed.host}, or else give --insecure.`,
    );
  }
  return { servers: urls.map(({ hostname, port }) => `${hostname}:${port || 4222}`), tls: hasTls ? { ca } : undefined };
}

export function isLoopback(host: string): boolean {
  if (!isIP(host)) return host.toLowerCase() === 'localhost';
  const loopback = new BlockList();
  loopback.addSubnet('127.0.0.0', 8);
  loopback.addAddress('::1', 'ipv6');
  return loopback.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4');
}
