// What the system's resolver knows and a DNS server does not: the hosts file and the search domains.
import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';

export type SystemNames = Readonly<{ hosts: ReadonlyMap<string, readonly string[]>; search: readonly string[] }>;

export function readSystemNames(): SystemNames {
  const { SystemRoot } = process.env;
  const hostsPath = process.platform === 'win32' ? `${SystemRoot}\\System32\\drivers\\etc\\hosts` : '/etc/hosts';
  return parseSystemNames(readIfPresent(hostsPath), readIfPresent('/etc/resolv.conf'));
}

export function parseSystemNames(hostsFile: string, resolvConf: string): SystemNames {
  const hosts = new Map<string, string[]>();
  for (const [address = '', ...names] of wordsByLine(hostsFile)) {
    if (isIP(address) === 0) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  const searchLine = wordsByLine(resolvConf).findLast(([keyword]) => keyword === 'search' || keyword === 'domain');
  return { hosts, search: searchLine?.slice(1).filter((domain) => domain !== '.') ?? [] };
}

function wordsByLine(text: string): string[][] {
  return text.split('\n').map((line) =>
    line
      .replace(/[#;].*/, '')
      .trim()
      .toLowerCase()
      .split(/\s+/),
  );
}

function readIfPresent(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
