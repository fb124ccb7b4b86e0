// What the system's resolver knows and a DNS server does not: the hosts file and the search domains.
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import { orUndefined } from '../../base/errors.js';

export type SystemNames = Readonly<{
  hosts: ReadonlyMap<string, readonly string[]>;
  search: readonly string[];
  /** A name with fewer dots is tried under the search domains first, and any other last. */
  ndots: number;
}>;

export function readSystemNames(): SystemNames {
  const { SystemRoot } = process.env;
  const hostsPath = process.platform === 'win32' ? `${SystemRoot}\\System32\\drivers\\etc\\hosts` : '/etc/hosts';
  return parseSystemNames(readIfPresent(hostsPath), readIfPresent('/etc/resolv.conf'), process.env, hostname());
}

/** As resolv.conf(5) has it. */
export function parseSystemNames(
  hostsFile: string,
  resolvConf: string,
  env: NodeJS.ProcessEnv = {},
  ownName = '',
): SystemNames {
  const hosts = new Map<string, string[]>();
  for (const [address = '', ...names] of wordsByLine(hostsFile)) {
    if (isIP(address) === 0) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  const lines = wordsByLine(resolvConf);
  const searchLine = lines.findLast(([keyword]) => keyword === 'search' || keyword === 'domain');
  const domains = env.LOCALDOMAIN?.split(/\s+/) ?? searchLine?.slice(1) ?? [ownName.replace(/^[^.]*\.?/, '')];
  const options = [...lines.filter(([keyword]) => keyword === 'options'), ...wordsByLine(env.RES_OPTIONS ?? '')].flat();
  const ndots = options.findLast((option) => /^ndots:\d+$/.test(option))?.slice('ndots:'.length);
  return { hosts, search: domains.filter((domain) => domain !== '.' && domain !== ''), ndots: Number(ndots ?? 1) };
}

export function namesToTry(host: string, { search, ndots }: SystemNames): string[] {
  if (host.endsWith('.')) return [host];
  const searched = search.map((domain) => `${host}.${domain}`);
  return host.split('.').length > ndots ? [host, ...searched] : [...searched, host];
}

function wordsByLine(text: string): string[][] {
  const uncommented = text.toLowerCase().replace(/[#;].*/g, '');
  return uncommented.split('\n').map((line) => line.trim().split(/\s+/));
}

const readIfPresent = (path: string): string => orUndefined(() => readFileSync(path, 'utf8')) ?? '';
