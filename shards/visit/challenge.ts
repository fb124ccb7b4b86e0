// The page that a CDN or a firewall sends in place of the one that was asked for, to see whether a browser is there.
import type { Response } from '../../src/ports/fetcher.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import { headerValue } from '../../src/web/http/headers.js';

// AWS WAF, Cloudflare, Vercel and SiteGround say so themselves.
const HEADERS = ['x-amzn-waf-action', 'cf-mitigated', 'x-vercel-mitigated', 'sg-captcha'];
const ACTION = /^\s*(?:challenge|captcha)\s*$/i;

// Only markup counts, so a page that writes about these is safe. What the same products add to real pages is not here.
const MARKUP = new RegExp(
  [
    // Cloudflare, AWS WAF, Sucuri, Akamai and DataDome.
    String.raw`<script[^<>]*>[^<]*(?:_cf_chl_opt|window\.gokuProps|sucuri_cloudproxy_js|bm-verify|captcha-delivery\.com)`,
    // Anubis, HUMAN and Akamai.
    String.raw`<(?:script|div)\s[^<>]*\bid=["']?(?:anubis_challenge|px-captcha|sec-if-cpt-container)`,
    // Imperva, Fastly, SiteGround, Akamai and DDoS-Guard.
    String.raw`<iframe\s[^<>]*/_Incapsula_Resource`,
    String.raw`<link\s[^<>]*/_fs-ch-`,
    String.raw`<meta\s[^<>]*(?:/\.well-known/sgcaptcha/|[?&;]bm-verify=)`,
    String.raw`<script\s[^<>]*/ddos-guard/js-challenge`,
  ].join('|'),
);
// A challenge is small and leads nowhere. Other pages, which are nearly all, are not read again.
const MAX_BYTES = 64 * 1024;
const MAX_LINKS = 12;

/** `links` is how many an HTML page has, and is absent for any other body. */
export function isChallenge({ head, body, decodedBytes }: Response, links: number | undefined): boolean {
  if (HEADERS.some((name) => ACTION.test(headerValue(head.headers, name) ?? ''))) return true;
  if (links === undefined || links > MAX_LINKS || decodedBytes > MAX_BYTES) return false;
  if (head.status === 404 || head.status === 410) return false;
  return MARKUP.test(decodeWhole(head.headers, Buffer.concat(body), MAX_BYTES).toString('latin1'));
}
