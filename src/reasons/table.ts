// Every reason's code, and its wording: the cause, then the remedy. docs/crawling.md lists the codes.
//
// Codes and their parameters are stored and public. None is renamed or reused, and parameters are only added at the end.
// A limit's code is the name of its flag.
import { LOGIN_WORDING } from './logins.js';
import { RENDERING_WORDING } from './rendering.js';

const DOING = {
  dns: 'looking up the host name',
  connect: 'connecting',
  tls: 'in the TLS handshake',
  wait: 'waiting for the response',
  receive: 'receiving the body',
};

const UNREACHED: Record<string, string> = {
  ETIMEDOUT: 'it did not answer. Check that it is up, and that no firewall is in the way',
  EHOSTUNREACH: 'there is no route to it. Check the network, or go through --proxy',
  ENETUNREACH: 'its network is unreachable. Check the network, or go through --proxy',
  EMFILE: 'this process has too many open files. Lower --concurrency, or raise ulimit -n',
  ENFILE: 'this machine has too many open files. Lower --concurrency',
};

const SUSPECTS = {
  session: 'URLs with a new session id (--strip-param NAME ignores one)',
  facets: 'URLs that combine filters in their query',
  calendar: 'URLs that page through a calendar',
  path: 'URLs with a repeating or very deep path',
  deep: 'URLs that lie over 100 links from a seed',
  urls: 'URLs',
};

const RAISE = 'Raise that to fetch it.';
const answered = (status: number, phrase: string): string => `The server answered ${`${status} ${phrase}`.trim()}`;
const duration = (ms: number): string => (ms < 1000 ? `${Math.round(ms)}ms` : `${Number((ms / 1000).toFixed(1))}s`);

// biome-ignore format: a line for each reason
export const WORDING = {
  // What the server answered.
  'http-status': (status: number, phrase: string) => `${answered(status, phrase)}.`,
  'retry-after': (status: number) => `The server answered ${status}, with Retry-After.`,
  challenge: (status: number, phrase: string) => `${answered(status, phrase)}${status > 299 && status < 400 ? ', with no Location' : ''}. It is a challenge that only a browser may pass.`,
  redirect: (status: number, phrase: string, target: string) => `${answered(status, phrase)}, to ${target}.`,
  'no-location': (status: number, phrase: string) => `${answered(status, phrase)}, with no Location.`,
  'bad-location': (status: number, phrase: string, location: string) => `${answered(status, phrase)}, but its Location is no URL: ${location}`,
  refresh: (target: string) => `It refreshes to ${target}.`,
  detour: (target: string) => `It now leads to ${target}, which may be a passing detour. If that lasts, a later recrawl takes it as a move.`,
  'inferred-redirect': (from: string, to: string) => `Inferred, not asked for: ${from} redirects its URLs to ${to}.`,
  'redirect-loop': (url: string) => `Its redirects go round in a loop, back to ${url}.`,
  'redirect-chain': (max: number) => `It starts more than ${max} redirects in a row. Raise --max-redirects to follow them.`,

  // The body.
  'bad-json': (error: string) => `--follow-json cannot read it (${error}), so it has no links.`,
  'short-body': () => 'The body ended early; what arrived is kept.',
  glitch: (sign: 'empty' | 'cut short' | 'a notice') => `What came was ${sign}, which may pass. If it lasts, a later recrawl takes it as the page.`,
  'short-robots': () => 'Its body ended early.',
  'max-size': (bytes: number) => `The body is larger than ${bytes} bytes. Raise --max-size to keep all of it.`,
  'learned-size': (bytes: number, family: string, ceiling: string) => `The body is larger than ${bytes} bytes, the limit learned for ${family}. Give a --max-size above ${ceiling} to keep all of it.`,
  'sitemap-size': () => 'It unpacks to more than the 50 MiB that a sitemap may have. The URLs before that point are taken.',
  'corrupt-coding': (error: string) => `The body does not match its Content-Encoding (${error}). Try --header "Accept-Encoding: identity".`,
  'unknown-coding': (coding: string) => `The body has Content-Encoding: ${coding}, which shoal cannot decode. The WARC has it as it came.`,
  'no-zstd': (node: string) => `The body has Content-Encoding: zstd, which Node ${node} cannot decode. Use Node 22.15 or later.`,
  'unwanted-type': (type: string, family: string) => `It is ${type}, which --types leaves out. Use --types ${family} to download it.`,
  'outside-link': () => 'It works. It lies outside the crawl, so it was only checked.',
  filtered: (rule: string) => `It matches the rule "${rule}" of --filter, so its body is not kept.`,
  'filtered-resource': () => 'It matches --filter.',

  // Only reading a PDF's text finds these.
  'pdf-scanned': () => 'The PDF has no text, only pictures or blank pages, as a scan has. An OCR program can read it.',
  'pdf-locked': () => 'The PDF is locked, so its text cannot be read. Open it in a viewer, with its password.',
  'pdf-damaged': () => 'The PDF is damaged, so its text cannot be read. Fetch it again with shoal recrawl.',
  'pdf-cut': () => 'The PDF lacks its end, so its text cannot be read. It arrived cut short, or is over the 32 MiB that searches and exports read.',
  'pdf-costly': () => 'The PDF takes more time or memory to read than one file may have. Use another program for its text.',

  // The exchange.
  timeout: (phase: keyof typeof DOING, ms: number) => `The request was still ${DOING[phase]} after ${duration(ms)}. Raise --timeout to wait longer.`,
  'no-such-host': (host: string) => `${host} has no address in DNS. Check its spelling, or ask another server with --dns.`,
  'dns-unanswered': (host: string, error: string) => `The DNS server gave no answer for ${host} (${error}). Check the network, or ask another server with --dns.`,
  'private-address': (host: string, ip: string) => `${host === ip ? ip : `${host} resolves to ${ip}, which`} is not a public address. Pass --allow-net ${ip} to reach it.`,
  'connection-refused': (to: string) => `Could not connect to ${to}: it refused the connection. Check that a server listens on that port.`,
  'connect-failed': (to: string, error: string) => `Could not connect to ${to}: ${UNREACHED[error] ?? `${error}. Check the network, and that the server is up`}.`,
  unsendable: (what: string) => `The request was not sent, because HTTP does not allow ${what}. Correct it.`,
  'closed-early': (error: string) => `The server closed the connection before it had answered (${error}). Try again later, or with a longer --delay.`,
  'not-http': (fault: string) => `The response is not valid HTTP: ${fault}. Check the URL's scheme and port.`,
  'changed-on-repeat': () => 'The body broke the rules of HTTP part of the way through, and differed when asked for again. Fetch it once more.',
  'proxy-malformed': (source: string) => `${source} must have the form http://[USER:PASSWORD@]HOST:PORT, with the login URL-encoded. To use no proxy, give --proxy direct.`,
  'proxy-login': (source: string) => `The proxy asks for credentials (407). Put the right ones in the ${source} URL.`,
  'proxy-refused': (source: string, status: number) => `The proxy answered ${status} when asked for a tunnel. Check that ${source} may reach this host, or name the host in NO_PROXY.`,
  'proxy-no-tunnel': (source: string, error: string) => `The proxy opened no tunnel (${error}). Check that ${source} names an HTTP proxy.`,
  'tls-incomplete-chain': (host: string, error: string) => `${host} sent an incomplete chain of certificates, or one from an unknown issuer (${error}). Browsers may still load it. Pass the issuer's certificate with --ca.`,
  'tls-untrusted': (host: string, error: string) => `${host} has a certificate from an issuer that is not trusted (${error}). If you trust it, pass the issuer's certificate with --ca.`,
  'tls-expired': (host: string, error: string) => `${host} has a certificate that has expired or is not yet valid (${error}). Check this machine's clock, or tell the site's owner.`,
  'tls-wrong-name': (host: string, error: string) => `${host} has a certificate for another name (${error}). Check the host name, or tell the site's owner.`,
  'tls-renegotiation': (host: string, error: string) => `${host} lacks secure renegotiation (RFC 5746) (${error}). Pass --legacy-tls to connect anyway.`,
  'tls-too-old': (host: string, error: string) => `${host} shares no safe TLS version or cipher with shoal (${error}). If it is an old server, pass --legacy-tls.`,
  'tls-absent': (host: string, error: string) => `${host} does not speak TLS on this port (${error}). Try the URL with http://.`,
  'tls-failed': (host: string, error: string) => `The TLS handshake with ${host} failed (${error}). Try again later, or with --legacy-tls.`,

  // Why it is not asked for.
  waiting: () => 'It is waiting for its turn.',
  'robots-rule': (source: string, rule: string) => `${source} forbids it (${rule}).`,
  nofollow: () => "Every link to it is marked nofollow. The site's owner can use --follow-nofollow.",
  'blocked-host': (host: string) => `Its host is blocked. To lift that, run: shoal policy ${host} default`,
  'block-list': (host: string) => `Its host is in --block-list. To lift that, run: shoal policy ${host} crawl`,
  'blocked-pattern': (pattern: string) => `It is blocked. To lift that, run: shoal policy '${pattern.replaceAll("'", "'\\''")}' default`,
  'blocked-detour': (host: string) => `${host} is blocked.`,
  scope: (scope: string, seed: string) => `It is outside --scope ${scope} of ${seed}.`,
  excluded: (pattern: string) => `It matches --exclude ${pattern}.`,
  'seed-route': () => 'Only a browser can show this view of an application. Add --render auto.',
  'not-included': () => 'It matches no --include pattern.',
  'unwanted-asset': (given: string, needed: string) => `It is an asset that --assets ${given} leaves out. Use --assets ${needed} to fetch it.`,
  'outside-asset': () => 'It is an asset on another host. Use --outside-assets to fetch it.',
  'no-sitemaps': () => 'It is a sitemap, which --no-sitemaps leaves out.',
  guessed: () => 'Only a guess led to it.',
  imported: () => 'It was imported, and the crawl does not lead to it.',
  'plugin-refused': () => "The plugin's admit hook refuses it.",

  // Limits and traps.
  'max-depth': (max: number) => `It is deeper than --max-depth ${max}. ${RAISE}`,
  'max-redirects': (max: number) => `It lies behind more than ${max} redirects in a row. Raise --max-redirects to reach it.`,
  'max-pages-per-host': (of: 'host' | 'site', max: number) => `Its ${of} has reached --max-pages-per-host ${max}. ${RAISE}`,
  'max-hosts-per-site': (max: number) => `Its site has reached --max-hosts-per-site ${max}. ${RAISE}`,
  'max-url-length': (length: number, max: number) => `It has ${length} characters, past --max-url-length ${max}. ${RAISE}`,
  'max-path-repeats': (name: string, max: number) => `Its path has "${name}" more often than --max-path-repeats ${max} allows. ${RAISE}`,
  'trap-budget': (kind: keyof typeof SUSPECTS, had: number, budget: number) => `Its site has had ${had} ${SUSPECTS[kind]}. Raise --trap-budget ${budget} to fetch it.`,
  'query-variants': (run: number, canonical: string) => `${run} query variants like it in a row named ${canonical} as canonical and showed nothing new. Give --trap-budget none to fetch it.`,
  'nested-stylesheets': (max: number) => `It lies behind more than ${max} stylesheets that import each other. Give --trap-budget none to follow them.`,
  'nested-sitemaps': (max: number) => `It lies behind more than ${max} sitemap indexes. Name it with --sitemap to read it.`,

  // Faults on our side.
  'plugin-failed': (hook: string, error: string) => `The plugin's ${hook} hook failed on it: ${error}.`,
  'render-failed': (fault: string) => `It could not be rendered. ${fault}`,
  'read-failed': (error: string) => `Reading the body failed (${error}). Report this as a bug in shoal.`,
  bug: (error: string) => `shoal failed on it, which is a bug in shoal: ${error}`,
  'kept-crashing': () => 'shoal died several times while reading it, and leaves it alone.',
  'warc-damaged': (message: string) => message,

  // Only a link check finds these.
  'invalid-url': () => 'It is not a URL.',
  'missing-fragment': (fragment: string) => `The page has no #${fragment}.`,
  'missing-file': () => 'The folder has no such file.',
  'outside-folder': (base: string, meant: string) => `It leads out of ${base}, so it was not looked up in the folder.${meant && ` The folder has ${meant}.`}`,
  'soft-404': (status: number, words: string) => `The server answered ${status}, but the page says "${words}".`,
  'challenge-page': (status: number, words: string) => `The server answered ${status} with "${words}", a challenge that only a browser may pass.`,
  'endless-redirects': (max: number) => `Its redirects go round in a loop, or on for more than ${max} steps.`,

  ...LOGIN_WORDING,
  ...RENDERING_WORDING,

  other: (sentence: string) => sentence,
};

/** These have another reason as their cause. */
// biome-ignore format: a line for each reason
export const WORDING_AROUND = {
  retry: (cause: string) => `It will be asked for again. ${cause}`,
  'recheck-failed': (cause: string, sinceMs: number) => `This is its last answer. Asking again has failed since ${new Date(sinceMs).toISOString()}. ${cause}`,
  'host-given-up': (cause: string) => `Its host kept failing, and was given up. ${cause} Run the crawl again to retry.`,
  'robots-unreadable': (cause: string) => `Its robots.txt could not be read, so nothing may be fetched. ${cause} Run the crawl again to retry.`,
  'proxy-unreachable': (cause: string, source: string) => `The proxy given with ${source} cannot be reached. ${cause}`,
};
