// Picks out of a robots.txt what applies to one crawler (RFC 9309 §2.2.1).
import { linesOf } from './lines.js';
import { escapeBytes } from './spelling.js';

// Some files ask for hours, at which rate no crawl of the site would end. Five minutes is 288 pages a day.
export const MAX_CRAWL_DELAY_MS = 300_000;

/** Plain data, for storing. `rules` has one `Allow:` or `Disallow:` a line; `sitemaps` are as written, maybe relative. */
export type Robots = Readonly<{ rules: string; crawlDelayMs?: number; sitemaps: readonly string[] }>;

/** All the groups that name one agent, merged. */
type Group = { rules: Set<string>; crawlDelayMs?: number };

export function parseRobots(body: Buffer, agent = 'shoal'): Robots {
  const own: Group = { rules: new Set() };
  const anyone: Group = { rules: new Set() };
  const sitemaps = new Set<string>();
  let isNamed = false;
  // Only a rule ends a list of agents (§2.2.4). But a Crawl-delay is meant for the agents just above it, so that
  // one crawler is not given the delay of the next.
  const takingRules = new Set<Group>();
  const takingDelay = new Set<Group>();
  let afterRule = false;
  let afterDelay = false;

  for (const { key, value } of linesOf(body)) {
    switch (key) {
      case 'user-agent': {
        if (afterRule) takingRules.clear();
        if (afterRule || afterDelay) takingDelay.clear();
        afterRule = afterDelay = false;
        const token = productToken(value);
        const group = token === '*' ? anyone : token === agent.toLowerCase() ? own : undefined;
        if (!group) break;
        isNamed ||= group === own;
        takingRules.add(group);
        takingDelay.add(group);
        break;
      }
      case 'allow':
      case 'disallow':
        afterRule = true;
        for (const group of takingRules) for (const rule of rulesOf(key, value)) group.rules.add(rule);
        break;
      case 'crawl-delay': {
        afterDelay = true;
        const delayMs = delayMsOf(value);
        if (delayMs) for (const group of takingDelay) group.crawlDelayMs = Math.max(group.crawlDelayMs ?? 0, delayMs);
        break;
      }
      case 'sitemap':
        if (value) sitemaps.add(Buffer.from(value, 'latin1').toString());
        break;
    }
  }
  const { rules, ...delay } = isNamed ? own : anyone;
  // The copy keeps a lone rule, which is a slice of the file's text, from holding all of it in memory.
  return { rules: Buffer.from([...rules].join('\n')).toString(), ...delay, sitemaps: [...sitemaps] };
}

/** `Shoal/1.0 (+url)` names `shoal`. */
function productToken(value: string): string | undefined {
  return /^(?:\*(?![^ \t])|[a-z_-]+)/i.exec(value)?.[0].toLowerCase();
}

function rulesOf(key: 'allow' | 'disallow', value: string): string[] {
  if (!/^[/*]/.test(value)) return []; // Every path starts with a slash, so this could match nothing.
  const pattern = escapeBytes(value);
  if (key === 'disallow') return [`Disallow: ${pattern}`];
  // Google takes leave to fetch a folder's index.html as leave to fetch the folder's own URL.
  const folder = pattern.slice(0, pattern.lastIndexOf('/') + 1);
  const isIndex = pattern.startsWith('index.htm', folder.length);
  return isIndex ? [`Allow: ${pattern}`, `Allow: ${folder}$`] : [`Allow: ${pattern}`];
}

function delayMsOf(seconds: string): number | undefined {
  if (!/^(?:\d+(?:\.\d*)?|\.\d+)$/.test(seconds)) return undefined;
  return Math.min(Math.round(Number(seconds) * 1000), MAX_CRAWL_DELAY_MS);
}
