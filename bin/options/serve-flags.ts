// The flags that `serve` and `cluster up` share.
import { type Call, type Flag, listOf, textOf, usageError } from '../terminal/command.js';

// Each is a process of a few hundred megabytes.
const DEFAULT_MAX_CRAWLS = 3;

export const SERVE_FLAGS: readonly Flag[] = [
  { name: 'allow-net', value: 'CIDR', repeatable: true, help: "Private addresses that the API's seeds may lead to" },
  { name: 'allow-host', value: 'NAME', repeatable: true, help: 'A name that it goes by, as behind a proxy' },
  { name: 'max-crawls', value: 'N', help: `Separate crawls that run at once (default: ${DEFAULT_MAX_CRAWLS})` },
];

export function maxCrawls({ flags }: Call): number {
  const text = textOf(flags, 'max-crawls') ?? String(DEFAULT_MAX_CRAWLS);
  if (/^[1-9]\d{0,2}$/.test(text)) return Number(text);
  throw usageError(`--max-crawls: ${JSON.stringify(text)} is no number of crawls. Give one from 1 to 999.`);
}

export async function allowedNets({ flags, env }: Call): Promise<readonly string[]> {
  const { gatherSettings } = await import('../../src/settings/gather.js');
  const { given } = await gatherSettings({
    flags: 'allow-net' in flags ? { 'allow-net': listOf(flags, 'allow-net') } : {},
    env: { SHOAL_ALLOW_NET: env.SHOAL_ALLOW_NET },
  });
  return (given['allow-net'] as string[] | null | undefined) ?? [];
}
