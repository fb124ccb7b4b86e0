// The flags of the commands that run one node of a cluster. Each has a SHOAL_* variable, over which the flag wins.
import { exactDuration, parseDuration } from '../../../src/base/units.js';
import { HEARTBEAT_MS, LEASE_MS } from '../../../src/rpc/membership.js';
import { variableOf } from '../../../src/settings/table.js';
import { type Call, type Flag, type Flags, parsedOf, usageError } from '../../terminal/command.js';
import { DEFAULT_NATS } from './addresses.js';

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
    const text = env[variableOf(name)];
    return text ? [[name, value === undefined ? /^(true|yes|on|1)$/i.test(text) : text]] : [];
  });
  return { ...Object.fromEntries(variables), ...flags };
}
