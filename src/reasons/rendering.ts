// The part of table.ts that is about rendering. Each says why a page's stored DOM may lack something.

/** `named` are the first of `count` requests. */
const listed = (named: string, count: number, shown: number): string =>
  count > shown ? `${named} and ${count - shown} more` : named;

// biome-ignore format: a line for each reason
export const RENDERING_WORDING = {
  'post-refused': (urls: string, count: number, shown: number, pattern: string) => `Its script's POST to ${listed(urls, count, shown)} was refused. If that only reads data, allow it with --allow-post '${pattern}'.`,
  'method-refused': (requests: string, count: number, shown: number) => `shoal sends no form, and no method but GET and POST, so it refused ${listed(requests, count, shown)}.`,
  'request-refused': (requests: string, count: number, shown: number) => `It asked for what the crawl may not or could not fetch: ${listed(requests, count, shown)}.`,
  'scroll-limit': (most: number) => `It was still growing at the limit of --max-scrolls ${most}. Raise that to get more.`,
  'click-limit': (selector: string, most: number) => `"${selector}" was still there to click at the limit of --max-scrolls ${most}. Raise that to get more.`,
  'wait-missed': (selector: string) => `Nothing on it came to match --wait-for "${selector}".`,
  'render-limit': (limit: string) => `Its DOM was taken as it stood at the limit of ${limit}.`,
  'render-notes': (sentences: string) => sentences,
};
