import { saysNofollow } from './link.js';

// Which links speak for their target. A canonical link is not one: it names the page itself.
const VOTING_KINDS: ReadonlySet<string> = new Set(['anchor', 'frame', 'alternate', 'link', 'refresh']);

export function isVote(kind: string, rel: string): boolean {
  return VOTING_KINDS.has(kind) && !saysNofollow(rel);
}
