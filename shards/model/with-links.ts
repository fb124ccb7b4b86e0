import type { Link } from '../../src/content/links/link.js';
import type { Conclusion } from './conclusion.js';
import { FoundLinks } from './found-links.js';

/** `more` follow the page's own links, and are stored and offered as those are. */
export function withLinks(conclusion: Conclusion, more: readonly Link[]): Conclusion {
  if (more.length === 0) return conclusion;
  const links = new FoundLinks(conclusion.links?.base, [...(conclusion.links?.found ?? []), ...more]);
  return { ...conclusion, links, observation: { ...conclusion.observation, links: links.count } };
}
