// The flags that `serve` and `cluster up` share.
import { type Call, type Flag, listOf } from '../terminal/command.js';

export const SERVE_FLAGS: readonly Flag[] = [
  { name: 'allow-net', value: 'CIDR', repeatable: true, help: "Private addresses that the API's seeds may lead to" },
  { name: 'allow-host', value: 'NAME', repeatable: true, help: 'A name that it goes by, as behind a proxy' },
];

export async function allowedNets({ flags, env }: Call): Promise<readonly string[]> {
  const { gatherSettings } = await import('../../src/settings/gather.js');
  const { given } = await gatherSettings({
    flags: 'allow-net' in flags ? { 'allow-net': listOf(flags, 'allow-net') } : {},
    env: { SHOAL_ALLOW_NET: env.SHOAL_ALLOW_NET },
  });
  return (given['allow-net'] as string[] | null | undefined) ?? [];
}
