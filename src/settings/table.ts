// Every crawl setting, once. Flags, SHOAL_* variables, configuration keys, --help and `shoal config` all come from
// these rows; resolve.ts gives each its default. --help loads this file, so it imports nothing.

/** Each has its parser in kinds.ts. */
export type KindName =
  | 'switch'
  | 'count'
  | 'duration'
  | 'size'
  | 'choice'
  | 'family'
  | 'pattern'
  | 'parameter'
  | 'cidr'
  | 'header'
  | 'login'
  | 'form'
  | 'jsonpath'
  | 'selector'
  | 'agent'
  | 'contact'
  | 'url'
  | 'proxy'
  | 'dns'
  | 'bucket'
  | 'robots'
  | 'hosts'
  | 'filter'
  | 'plugin'
  | 'certificates'
  | 'cookies';

export type Setting = Readonly<{
  /** The flag, without its dashes. */
  name: string;
  /** What stands for the value in help. A switch has none. For a choice it lists the choices, parted by `|`. */
  value?: string;
  repeatable?: boolean;
  group: string;
  /** One line, with the default. */
  help: string;
  kind: KindName;
  /** The bounds of a count, a duration in milliseconds or a size in bytes. */
  least?: number;
  most?: number;
  /** What `none` stands for, where merely forgetting the setting would bring back a default limit. */
  none?: number;
}>;

export const NO_LIMIT = Number.MAX_SAFE_INTEGER;

// A timer set beyond 2³¹ − 1 ms, which is 24.8 days, fires at once.
const MAX_TIMER_MS = 24 * 86_400_000;

// biome-ignore format: two lines a setting read better than seven
const ROWS = [
  { group: 'Scope', name: 'scope', value: 'page|prefix|host|site|web', kind: 'choice',
    help: 'How far from the seeds to follow links (default: host)' },
  { group: 'Scope', name: 'include', value: 'PATTERN', kind: 'pattern', repeatable: true,
    help: 'Crawl only URLs that match: a glob, or re: and a regular expression' },
  { group: 'Scope', name: 'exclude', value: 'PATTERN', kind: 'pattern', repeatable: true,
    help: 'Skip URLs that match; wins over --include' },
  { group: 'Scope', name: 'strip-param', value: 'NAME', kind: 'parameter', repeatable: true,
    help: 'A query parameter that makes no new URL, beside the known tracking ones' },
  { group: 'Scope', name: 'ignore-query', kind: 'switch',
    help: 'Treat URLs that differ only in their query as one' },
  { group: 'Scope', name: 'sitemap', value: 'URL', kind: 'url', repeatable: true,
    help: 'A sitemap or feed to read, beside those that robots.txt names' },
  { group: 'Scope', name: 'sitemaps', kind: 'switch',
    help: 'Read those that robots.txt names, else /sitemap.xml (default: on; or --no-sitemaps)' },
  { group: 'Scope', name: 'outside-links', kind: 'switch',
    help: 'Ask once for each link that leaves the scope, to see whether it works' },
  { group: 'Scope', name: 'follow-json', value: 'JSONPATH', kind: 'jsonpath', repeatable: true,
    help: 'The values there in a JSON response are links' },

  { group: 'Rendering', name: 'render', value: 'never|auto|always', kind: 'choice',
    help: 'Run scripts in Chromium; auto: on pages that are empty without (default: never)' },
  { group: 'Rendering', name: 'click', value: 'CSS', kind: 'selector', repeatable: true,
    help: 'Click this until it is gone or changes nothing, such as a "load more" button' },
  { group: 'Rendering', name: 'wait-for', value: 'CSS', kind: 'selector',
    help: 'Wait until the page has such an element' },
  { group: 'Rendering', name: 'max-scrolls', value: 'N', kind: 'count', most: 10_000,
    help: 'Scrolls and clicks on one page, while they bring more (default: 50)' },
  { group: 'Rendering', name: 'allow-post', value: 'PATTERN', kind: 'pattern', repeatable: true,
    help: "Let a page's script POST to URLs that match (default: none)" },

  { group: 'Limits', name: 'order', value: 'breadth|importance', kind: 'choice',
    help: "Fetch a host's nearest or best-linked pages first (default: breadth)" },
  { group: 'Limits', name: 'max-pages', value: 'N', kind: 'count', least: 1,
    help: 'Stop after this many pages (default: none)' },
  { group: 'Limits', name: 'max-pages-per-host', value: 'N', kind: 'count', least: 1, none: NO_LIMIT,
    help: 'Pages to take from one host (default: none; 100000 under --scope web)' },
  { group: 'Limits', name: 'max-depth', value: 'N', kind: 'count',
    help: 'Links to follow in a row from a seed, which has depth 0 (default: none)' },
  { group: 'Limits', name: 'max-time', value: 'D', kind: 'duration', least: 1, most: MAX_TIMER_MS,
    help: 'Stop after this long (default: none)' },
  { group: 'Limits', name: 'max-bytes', value: 'SIZE', kind: 'size', least: 1,
    help: 'Stop after downloading this much (default: none)' },
  { group: 'Limits', name: 'min-free', value: 'SIZE', kind: 'size',
    help: 'Stop when the disk has less room than this (default: 500MB)' },

  { group: 'Traps', name: 'max-url-length', value: 'N', kind: 'count', least: 1, none: NO_LIMIT,
    help: 'Characters in the URL of a page (default: 2000)' },
  { group: 'Traps', name: 'max-path-repeats', value: 'N', kind: 'count', least: 1, none: NO_LIMIT,
    help: 'Times that one segment may occur in a path (default: 3)' },
  { group: 'Traps', name: 'max-hosts-per-site', value: 'N', kind: 'count', least: 1, none: NO_LIMIT,
    help: 'Hosts to crawl under one registrable domain (default: 1000)' },
  { group: 'Traps', name: 'trap-budget', value: 'N', kind: 'count', least: 1, none: NO_LIMIT,
    help: 'URLs a site may have of each suspect kind, such as calendars (default: 1000)' },

  { group: 'Content', name: 'assets', value: 'none|code|all', kind: 'choice',
    help: 'Embedded files: code is CSS and JavaScript (default: code; none under --scope web)' },
  { group: 'Content', name: 'outside-assets', kind: 'switch',
    help: 'Fetch assets from hosts out of scope too (default: on; or --no-outside-assets)' },
  { group: 'Content', name: 'types', value: 'LIST', kind: 'family', repeatable: true,
    help: 'Linked documents to download whole, such as pdf,image or all (default: text types)' },
  { group: 'Content', name: 'block-list', value: 'FILE', kind: 'hosts',
    help: 'Hosts never to ask, as a hosts file or one a line' },
  { group: 'Content', name: 'filter', value: 'FILE', kind: 'filter',
    help: 'Words, re: patterns or rating=adult that keep a body out' },
  { group: 'Content', name: 'plugin', value: 'FILE', kind: 'plugin',
    help: 'A JavaScript or TypeScript file with admit, priority or extract hooks, run on every shard' },
  { group: 'Content', name: 'preset', value: 'archive', kind: 'choice',
    help: 'All assets and types, with --max-size 250MB and --timeout 10m' },
  { group: 'Content', name: 'archive', value: 's3://BUCKET/PREFIX', kind: 'bucket',
    help: 'Upload the WARC files there; credentials come from AWS_* variables' },
  { group: 'Content', name: 'drop-uploaded', kind: 'switch',
    help: 'Delete each full WARC file that --archive has confirmed, and read it from there' },
  { group: 'Content', name: 'warc-size', value: 'SIZE', kind: 'size', least: 1000, most: 4e9,
    help: 'The size at which a WARC file is full (default: 1GB)' },

  { group: 'Requests', name: 'delay', value: 'D', kind: 'duration', most: MAX_TIMER_MS,
    help: "A host's least rest (default: 1s; 15s under --scope web; 0 on loopback)" },
  { group: 'Requests', name: 'concurrency', value: 'N', kind: 'count', least: 1, most: 100_000,
    help: 'Open requests a shard, across hosts (default: 300)' },
  { group: 'Requests', name: 'address-rate', value: 'N', kind: 'count', least: 1, none: NO_LIMIT,
    help: 'Requests a second to one IP address, a shard (default: 10; none on loopback)' },
  { group: 'Requests', name: 'max-rate', value: 'N', kind: 'count', least: 1,
    help: 'Requests a second in all, a shard (default: none)' },
  { group: 'Requests', name: 'max-bandwidth', value: 'SIZE', kind: 'size', least: 1000,
    help: 'Bytes to download a second, a shard (default: none)' },
  { group: 'Requests', name: 'max-redirects', value: 'N', kind: 'count', most: 100,
    help: 'Redirects to follow in a row, meta refresh included (default: 3)' },
  { group: 'Requests', name: 'timeout', value: 'D', kind: 'duration', least: 1, most: MAX_TIMER_MS,
    help: 'The ceiling on one whole request (default: 60s)' },
  { group: 'Requests', name: 'max-size', value: 'SIZE', kind: 'size', least: 1,
    help: 'The ceiling on one decoded body (default: 10MB)' },
  { group: 'Requests', name: 'retries', value: 'N', kind: 'count', most: 100,
    help: 'Further tries after a fault that may pass (default: 3)' },

  { group: 'Your own site', name: 'host-concurrency', value: 'N', kind: 'count', least: 1, most: 1000,
    help: "Open requests on each of the seeds' hosts (default: 1)" },
  { group: 'Your own site', name: 'robots-file', value: 'FILE', kind: 'robots',
    help: "Rules to obey instead of the robots.txt of the seeds' hosts" },
  { group: 'Your own site', name: 'follow-nofollow', kind: 'switch',
    help: "Follow nofollow links on the seeds' hosts" },
  { group: 'Your own site', name: 'header', value: 'NAME:VALUE', kind: 'header', repeatable: true,
    help: "A header for the seeds' hosts only; never shown" },
  { group: 'Your own site', name: 'cookies', value: 'FILE', kind: 'cookies',
    help: "Cookies for the seeds' hosts, as cookies.txt or JSON; never shown" },
  { group: 'Your own site', name: 'basic-auth', value: 'USER:PASSWORD', kind: 'login',
    help: "A login for the seeds' hosts only; never shown" },
  { group: 'Your own site', name: 'login', value: 'FILE', kind: 'form',
    help: "YAML with the url and fields of the site's login form; never shown" },
  { group: 'Your own site', name: 'follow-logout', kind: 'switch',
    help: 'With credentials, follow links that log out or delete too' },

  { group: 'Network', name: 'allow-net', value: 'CIDR', kind: 'cidr', repeatable: true,
    help: "Addresses to allow that are not public (default: only the seeds' hosts)" },
  { group: 'Network', name: 'dns', value: 'IP:PORT', kind: 'dns',
    help: "The DNS server to ask (default: the system's)" },
  { group: 'Network', name: 'ca', value: 'FILE', kind: 'certificates',
    help: 'PEM certificates to trust beside the built-in ones' },
  { group: 'Network', name: 'proxy', value: 'URL', kind: 'proxy',
    help: 'An HTTP proxy, or direct for none (default: as HTTPS_PROXY and HTTP_PROXY say)' },
  { group: 'Network', name: 'legacy-tls', kind: 'switch',
    help: 'Connect to old servers that lack TLS 1.2 or secure renegotiation' },
  { group: 'Network', name: 'baseline', value: 'URL', kind: 'url', repeatable: true,
    help: "A URL that answers whenever the network works (default: the crawl's steady hosts)" },
  { group: 'Network', name: 'contact', value: 'URL', kind: 'contact',
    help: "Where site owners can reach you; goes in the user agent (default: shoal's page)" },
  { group: 'Network', name: 'user-agent', value: 'TEXT', kind: 'agent',
    help: "The user agent; shoal's name and the contact are added if it lacks them" },
] as const satisfies readonly Setting[];

export const SETTINGS: readonly Setting[] = ROWS;

/** The rows with their literal types, from which the type of each setting's value is derived. */
export type Row = (typeof ROWS)[number];

export function settingNamed(name: string): Setting | undefined {
  return SETTINGS.find((setting) => setting.name === name);
}

export const variableOf = (name: string): string => `SHOAL_${name.toUpperCase().replaceAll('-', '_')}`;
