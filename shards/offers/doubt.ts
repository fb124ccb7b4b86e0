// Undoes a wrong inference. A target that fails tells its source, which is then really asked for. If the source leads
// elsewhere after all, it withdraws its claim, and the target's failure is no fault of the site.
import type { Claim, LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import type { UrlRecord } from '../model/record.js';
import { type JudgeContext, judge } from '../policy/judge.js';

export function doubtOffer({ result }: UrlRecord, { redirects }: Claim): LinkOffer | undefined {
  const source = redirects?.inferred ? redirects.chain.at(-1) : undefined;
  if (source === undefined || !result || (result.status ?? Infinity) < 400) return undefined;
  return { url: source, doubted: true };
}

export function doubted(record: UrlRecord, context: JudgeContext): UrlRecord {
  return record.result?.inferred && record.askAgain !== 'due' ? judge({ ...record, askAgain: 'due' }, context) : record;
}

export function withdrawn(record: UrlRecord, source: string, context: JudgeContext): UrlRecord {
  const isWrong = (claim: Claim): boolean => claim.via === source && claim.redirects?.inferred === true;
  if (!record.claims.some(isWrong)) return record;
  const claims = record.claims.map((claim): Claim => {
    return isWrong(claim) ? { ...claim, role: 'GUESS', redirects: undefined } : claim;
  });
  return judge({ ...record, claims }, context);
}
