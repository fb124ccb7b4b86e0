// From what happened on the wire to what it means for the URL.
import type { Claim } from '../../proto/generated/shoal/v1/shard.js';
import type { Reading } from '../../src/content/body/body-reader.js';
import { countOf, type Link, unpack } from '../../src/content/links/link.js';
import type { Exchange, Response } from '../../src/ports/fetcher.js';
import { headerValue } from '../../src/web/http/headers.js';
import { pageDirectives } from '../../src/web/robots/directives.js';
import { absoluteUrl, locationHref } from '../../src/web/url/resolve.js';
import { cacheFactsOf } from '../model/cache-headers.js';
import type { Conclusion, Observation } from '../model/conclusion.js';
import { FoundLinks } from '../model/found-links.js';
import { ROLES } from '../offers/link-offers.js';
import { mayPass } from '../policy/pace.js';
import { isForSitemap, isGuess } from '../policy/sitemap-claims.js';
import { isChallenge } from './challenge.js';
import { locationOf } from './exchange.js';

// A page that is shown for longer than this before it moves on is meant to be read. Its refresh is only a link.
const MAX_REDIRECT_DELAY_SECONDS = 60;

type Judgement = Pick<Observation, 'outcome' | 'reason' | 'redirectTo' | 'cutAtBytes'> & { mayPass?: boolean };

export function conclude(
  url: string,
  exchange: Exchange,
  reading: Reading,
  { maxSizeBytes, atMs }: Readonly<{ maxSizeBytes: number; atMs: number }>,
): Conclusion {
  const { response, failure, timings, address } = exchange;
  if (!response) {
    const observation: Observation = {
      outcome: failure?.code ?? 'BAD_RESPONSE',
      reason: failure?.reason,
      timings,
      address,
    };
    return { observation, mayPass: failure?.mayPass ?? false };
  }
  const judgement = judgeResponse(url, exchange, response, reading, maxSizeBytes);
  // A challenge's links are not the site's.
  const links = judgement.outcome === 'HTTP_ERROR' ? undefined : linksOf(reading, judgement.outcome !== 'REDIRECTED');
  const { noindex, nofollow } = pageDirectives(response.head.headers, reading.metaRobots);
  const observation: Observation = {
    outcome: judgement.outcome,
    reason: judgement.reason,
    redirectTo: judgement.redirectTo,
    cutAtBytes: judgement.cutAtBytes,
    timings,
    address,
    cache: cacheFactsOf(response.head, atMs),
    status: response.head.status,
    type: reading.type,
    family: reading.family,
    charset: reading.charset,
    title: reading.title,
    bytes: response.decodedBytes,
    truncated: response.cut !== undefined || response.shortStream || undefined,
    setCookie: headerValue(response.head.headers, 'set-cookie') !== undefined || undefined,
    noindex: noindex || undefined,
    nofollow: nofollow || undefined,
    links: links?.count,
    listing: reading.listing?.format,
    mayBeShell: reading.mayBeShell || undefined,
  };
  return {
    observation,
    links,
    mayPass: judgement.mayPass ?? false,
    isSignpost: isSignpost(url, judgement.redirectTo, reading),
  };
}

/** What is wanted only as a sitemap is no page, and a guess is worth one request. */
export function underClaims(conclusion: Conclusion, claims: readonly Claim[]): Conclusion {
  if (!claims.every(isForSitemap)) return conclusion;
  return { ...conclusion, isSignpost: true, mayPass: conclusion.mayPass && !claims.every(isGuess) };
}

/** Of an outside link that works, only that is kept. */
export function asChecked(conclusion: Conclusion): Conclusion {
  const { observation } = conclusion;
  if (observation.outcome !== 'FETCHED' && observation.outcome !== 'UNWANTED_TYPE') return conclusion;
  const checked = { outcome: 'UNWANTED_TYPE', reason: ['outside-link'], links: undefined } as const;
  return { observation: { ...observation, ...checked }, mayPass: false };
}

/** A page that refreshes can have links of its own. If it were not counted, --max-pages would not end the crawl. */
function isSignpost(url: string, redirectTo: string | undefined, { links, base, charset }: Reading): boolean {
  const leadsElsewhere = ({ href, kind }: Link): boolean =>
    ROLES[kind] === 'PAGE' && withoutFragment(absoluteUrl(href, url, base, charset)) !== redirectTo;
  return redirectTo !== undefined && !unpack(links).some(leadsElsewhere);
}

function judgeResponse(
  url: string,
  { failure }: Exchange,
  response: Response,
  reading: Reading,
  maxBytes: number,
): Judgement {
  const { status, statusText } = response.head;
  const phrase = statusText.slice(0, 60);
  const location = locationOf(response);
  if (location !== undefined) {
    const target = absoluteUrl(locationHref(location), url, undefined, undefined);
    if (target !== undefined)
      return {
        outcome: 'REDIRECTED',
        reason: ['redirect', status, phrase, target],
        redirectTo: withoutFragment(target),
      };
    return { outcome: 'BAD_RESPONSE', reason: ['bad-location', status, phrase, location.slice(0, 200)] };
  }
  if (isChallenge(response, reading.family === 'html' ? countOf(reading.links) : undefined))
    return { outcome: 'HTTP_ERROR', reason: ['challenge', status, phrase], mayPass: mayPass(status) };
  if (status > 299 && status !== 304) {
    const code = status < 400 ? 'no-location' : 'http-status';
    return { outcome: 'HTTP_ERROR', reason: [code, status, phrase], mayPass: mayPass(status) };
  }
  if (reading.unwanted)
    return { outcome: 'UNWANTED_TYPE', reason: ['unwanted-type', `${reading.type}`, reading.family] };
  if (failure) {
    const cutAtBytes = failure.code === 'TOO_LARGE' ? maxBytes : undefined;
    return { outcome: failure.code, reason: failure.reason, cutAtBytes, mayPass: failure.mayPass };
  }
  if (reading.listing?.isCut) return { outcome: 'TOO_LARGE', reason: ['sitemap-size'] };
  const redirectTo = refreshTarget(url, reading);
  if (redirectTo !== undefined) return { outcome: 'REDIRECTED', reason: ['refresh', redirectTo], redirectTo };
  const isCut = response.cut !== undefined || response.shortStream;
  return { outcome: 'FETCHED', reason: isCut ? ['short-body'] : undefined };
}

function refreshTarget(url: string, { refresh, base, charset }: Reading): string | undefined {
  if (refresh?.href === undefined || refresh.delaySeconds > MAX_REDIRECT_DELAY_SECONDS) return undefined;
  const target = withoutFragment(absoluteUrl(refresh.href, url, base, charset));
  // A page that reloads itself is still the page.
  return target !== url && target?.startsWith('http') ? target : undefined;
}

function linksOf({ links, base, refresh }: Reading, refreshIsLink: boolean): FoundLinks | undefined {
  const href = refreshIsLink ? refresh?.href : undefined;
  const found = href === undefined ? links : [...links, { href, kind: 'refresh', text: '', rel: '' } as const];
  return found.length > 0 ? new FoundLinks(base, found) : undefined;
}

const withoutFragment = (url: string | undefined): string | undefined => url?.split('#', 1)[0];
