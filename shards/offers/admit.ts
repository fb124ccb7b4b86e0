// What an offer does to its URL's record. Taking the same offer twice changes nothing, but for its cash.
import type { ChainFault, Claim, LinkOffer } from '../../proto/generated/shoal/v1/shard.js';
import { hasLinks, type UrlRecord } from '../model/record.js';
import { leadersOf } from '../policy/claims.js';
import { type JudgeContext, judge } from '../policy/judge.js';
import { hopsOf } from '../policy/rules.js';
import { refusalOfAny } from '../policy/sitemap-claims.js';
import { doubted, withdrawn } from './doubt.js';
import { hopOffers } from './hop-offers.js';
import { withCash } from './importance.js';
import { mergeListed } from './sitemap-offers.js';

/** `record` is the same object where nothing changed. `onward` must be offered in turn. */
export type Admitted = Readonly<{ record: UrlRecord | undefined; onward: readonly LinkOffer[] }>;

export function admit(
  record: UrlRecord | undefined,
  offer: LinkOffer,
  arrival: number,
  context: JudgeContext,
): Admitted {
  if (!offer.claim) return { record: record && withNews(record, offer, context), onward: [] };
  const admitted = admitClaim(record, offer.claim, arrival, context);
  if (!offer.listed || !admitted.record) return admitted;
  const listed = mergeListed(admitted.record.listed, offer.listed);
  if (listed === admitted.record.listed) return admitted;
  const relisted = { ...admitted.record, listed };
  // A later lastmod makes a page due.
  return { ...admitted, record: context.rules.plan.pass && relisted.result ? judge(relisted, context) : relisted };
}

/** What the later URLs of a chain of redirects have found out, a gift of cash, or a change in a page that uses it. */
function withNews(record: UrlRecord, offer: LinkOffer, context: JudgeContext): UrlRecord {
  if (offer.cash !== undefined) return withCash(record, offer.cash, context);
  const { userChangedAtMs } = offer;
  if (userChangedAtMs !== undefined) {
    const isNews = record.result && userChangedAtMs > (record.userChangedAtMs ?? 0);
    return isNews ? judge({ ...record, userChangedAtMs }, context) : record;
  }
  if (offer.chainFault) return withFault(record, offer.chainFault, context);
  if (offer.withdrawnBy !== undefined) return withdrawn(record, offer.withdrawnBy, context);
  return offer.doubted ? doubted(record, context) : record;
}

function admitClaim(record: UrlRecord | undefined, claim: Claim, arrival: number, context: JudgeContext): Admitted {
  const { address, rules } = context;
  const loopStart = claim.redirects?.chain.findIndex((url) => rules.urls.parse(url)?.key === address.key) ?? -1;
  if (loopStart >= 0) return cameRound(record, claim, loopStart, arrival, context);
  const onward = hopsOf(claim) > rules.settings.maxRedirects ? [faultOffer(claim)] : [];
  if (!record) return { record: judge({ url: address.url, claims: [claim], arrival }, context), onward };

  const judged = judge({ ...record, claims: [...record.claims, claim] }, context);
  const isKept = judged.claims.includes(claim) && !record.claims.includes(claim);
  if (!record.result || record.askAgain === 'due' || refusalOfAny(claim, address, rules)) {
    return { record: isKept ? judged : record, onward };
  }
  // A chain goes on even where a better claim has gone before, since its first URL must learn how it ends.
  if (isKept || claim.redirects) onward.push(...hopOffers(record, claim, rules));
  if (!isKept) return { record, onward };
  // Any seed leads to the sitemaps that the user has named.
  const reachesFurther =
    (hasLinks(record.result) || claim.depth === 0) && leadersOf(judged.claims, rules).includes(claim);
  return { record: reachesFurther ? { ...judged, unspread: true } : judged, onward };
}

/** A chain of redirects has come back to a URL that it passed at `loopStart`. */
function cameRound(
  record: UrlRecord | undefined,
  claim: Claim,
  loopStart: number,
  arrival: number,
  context: JudgeContext,
): Admitted {
  const { url } = context.address;
  const chain = claim.redirects?.chain.slice(0, loopStart) ?? [];
  const asItFirstCame: Claim = {
    ...claim,
    via: chain.at(-1),
    redirects: chain.length > 0 ? { chain, setCookie: false } : undefined,
  };
  if (!record) return { record: judge({ url, claims: [asItFirstCame], arrival }, context), onward: [] };

  const claims = [...record.claims, asItFirstCame];
  if (!record.result || record.askAgain === 'due') return { record: judge({ ...record, claims }, context), onward: [] };
  if (record.result.redirectTo === undefined) return { record, onward: [] };
  // A loop that was closed by an inferred redirect may not exist.
  const doubt = claim.redirects?.inferred && !record.result.inferred ? claim.via : undefined;
  if (doubt !== undefined) return { record, onward: [{ url: doubt, doubted: true }] };
  const mayDiffer = record.result.inferred || claim.redirects?.setCookie || url !== record.url;
  if (record.askAgain === 'done' || !mayDiffer) return { record, onward: [faultOffer(claim, url)] };

  const captures = record.captures?.map((capture) => ({ ...capture, url: capture.url ?? record.url }));
  return { record: judge({ ...record, url, claims, captures, askAgain: 'due' }, context), onward: [] };
}

function faultOffer(claim: Claim, loopAt?: string): LinkOffer {
  return { url: claim.redirects?.chain[0] as string, chainFault: { hops: hopsOf(claim), loopAt } };
}

function withFault(record: UrlRecord, fault: ChainFault, context: JudgeContext): UrlRecord {
  const chainFault = worseFault(record.chainFault, fault);
  return chainFault === record.chainFault ? record : judge({ ...record, chainFault }, context);
}

export function worseFault(a: ChainFault | undefined, b: ChainFault | undefined): ChainFault | undefined {
  if (!a || !b) return a ?? b;
  if (a.loopAt !== b.loopAt) return (b.loopAt ?? '') > (a.loopAt ?? '') ? b : a;
  return b.hops > a.hops ? b : a;
}
