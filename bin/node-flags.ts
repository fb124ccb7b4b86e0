// The flags of the commands that run one node of a cluster. Each has a SHOAL_* variable, over which the flag wins.
import { BlockList, isIP } from 'node:net';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { TOKEN } from '../cluster/directory/layout.js';
import { readText } from '../cluster/directory/safe-files.js';
import type { NatsOptions } from '../cluster/nats/connection.js';
import { jsonLog } from '../cluster/nodes/log.js';
import type { NodeOptions } from '../cluster/nodes/station.js';
import type { AskVitals } from '../cluster/nodes/vitals.js';
import { ShoalError } from '../src/errors.js';
import { HEARTBEAT_MS, LEASE_MS } from '../src/membership.js';
import { joinHostPort, splitHostPort } from '../src/rpc/host-port.js';
import { bearer } from '../src/rpc/token.js';
import { exactDuration, parseDuration } from '../src/settings/units.js';
import { readTextFile } from '../src/text/text-file.js';
import { type Call, EXIT, type Flag, type Flags, parsedOf, textOf, usageError } from './command.js';
import { abortOnInterrupt } from './interrupt.js';
import { dirOf } from './target.js';

const MAX_FILE_BYTES = 512_000;
const DEFAULT_NATS = 'nats://127.0.0.1:4222';

const TIMES = {
  lease: { defaultMs: LEASE_MS, minMs: 100, help: 'How long a shard may fetch without word from the catalog' },
  heartbeat: { defaultMs: HEARTBEAT_MS, minMs: 10, help: 'How often a shard reports; at most half the lease' },
  'lost-after': { defaultMs: 3_600_000, minMs: 100, help: "When a silent shard's ranges are rebuilt elsewhere" },
} as const;
type TimeName = keyof typeof TIMES;

export function timeFlag(name: TimeName): Flag {
  const { help, defaultMs } = TIMES[name];
  return { group: 'Timing', name, value: 'D', help: `${help} (default: ${exactDuration(defaultMs)})` };
}

export function timeOf(flags: Flags, name: TimeName): number {
  const { defaultMs, minMs } = TIMES[name];
  const ms = parsedOf(flags, name, parseDuration) ?? defaultMs;
  if (ms < minMs) throw usageError(`--${name} is too short. Give at least ${exactDuration(minMs)}.`);
  return ms;
}

const group = 'Security';
export const nodeFlags = (defaultListen: string): Flag[] => [
  { name: 'dir', value: 'DIR', help: "This node's directory (default: ./shoal-data)" },
  { name: 'nats', value: 'URL', help: `nats:// or tls://; several with commas (default: ${DEFAULT_NATS})` },
  { name: 'listen', value: 'HOST:PORT', help: `Where it takes calls (default: ${defaultListen})` },
  { name: 'advertise', value: 'HOST[:PORT]', help: 'Where others reach it (default: where it listens)' },
  { name: 'metrics', value: 'HOST:PORT', help: 'Serves /metrics and /healthz (default: a free port on loopback)' },
  { group, name: 'token-file', value: 'FILE', help: "Holds the cluster's token (default: SHOAL_TOKEN, or DIR/token)" },
  { group, name: 'tls-cert', value: 'FILE', help: 'Its PEM certificate, for the host that it advertises' },
  { group, name: 'tls-key', value: 'FILE', help: "That certificate's key" },
  { group, name: 'tls-ca', value: 'FILE', help: 'The authority that signed the certificates of the nodes and NATS' },
  { group, name: 'insecure', help: 'Go beyond loopback without TLS. The token then travels in the clear' },
];

/** The call's flags, laid over their variables. */
export function withVariables({ flags, env }: Call, known: readonly Flag[]): Flags {
  const variables = known.flatMap(({ name, value }) => {
    const text = env[`SHOAL_${name.toUpperCase().replaceAll('-', '_')}`];
    return text ? [[name, value === undefined ? /^(true|yes|on|1)$/i.test(text) : text]] : [];
  });
  return { ...Object.fromEntries(variables), ...flags };
}

/** A node that `cluster up` has started has a channel to the supervisor, and stops when that closes. */
export const isSupervised = ({ env }: Call): boolean => env.SHOAL_SUPERVISED === '1' && process.send !== undefined;

/** `http` is where this process serves /metrics. */
export function tellSupervisor(call: Call, http: string): void {
  if (isSupervised(call)) process.send?.({ http }, () => {});
}

export function stopSignal(call: Call): AbortSignal {
  const orphaned = new AbortController();
  if (isSupervised(call)) process.on('disconnect', () => orphaned.abort());
  if (isSupervised(call) && !process.connected) orphaned.abort();
  return AbortSignal.any([abortOnInterrupt(call.err), orphaned.signal]);
}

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
  let askVitals: AskVitals = () => ({ trouble: 'It is starting, or waiting for NATS.' });
  const showVitals = (ask: AskVitals): void => {
    askVitals = ask;
  };
  try {
    const { serveVitals } = await import('../cluster/nodes/vitals.js');
    const vitals = await serveVitals(textOf(flags, 'metrics') ?? '127.0.0.1:0', () => askVitals());
    log('info', 'Serving /metrics and /healthz', { url: `http://${vitals.address}` });
    tellSupervisor(call, vitals.address);
    await run({ dir, token, nats: { ...servers, token }, ...addresses, tls, log, signal, showVitals }).finally(
      vitals.close,
    );
    log('info', 'Stopped');
    return EXIT.done;
  } catch (error) {
    const known = error instanceof ShoalError ? error : undefined;
    log('error', known?.message ?? inspect(error), { code: known?.code });
    return known?.blame === 'input' ? EXIT.usage : EXIT.halted;
  }
}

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

async function fileOf(flags: Flags, name: string): Promise<string | undefined> {
  const path = textOf(flags, name);
  return path === undefined ? undefined : readTextFile(path, `--${name}: The file ${path}`, MAX_FILE_BYTES);
}
