// Whether robots.txt lets us ask for a URL.
//
// RFC 9309 §2.2.2 takes `/%61` and `/a` for one path, and Google does not. A site's owner may have relied on either,
// so a URL is allowed only if both readings allow it.
import type { Robots } from './group.js';
import { Matcher, type Rule } from './matcher.js';
import { decodeUnreserved, spell } from './spelling.js';

export { MAX_CRAWL_DELAY_MS, parseRobots, type Robots } from './group.js';
export { MAX_ROBOTS_BYTES } from './lines.js';

export class RobotsRules {
  readonly #asWritten: Matcher | undefined;
  /** The same object as `#asWritten` unless decoding changes a rule. */
  readonly #decoded: Matcher | undefined;

  constructor(robots: Robots) {
    if (robots.rules === '') return;
    const rules = robots.rules.split('\n').map(readRule);
    const differs = rules.some((rule) => rule.pieces.some((piece) => decodeUnreserved(piece) !== piece));
    this.#asWritten = new Matcher(rules);
    this.#decoded = differs ? new Matcher(rules.map(decodeRule)) : this.#asWritten;
  }

  /** The rule that forbids `url`, such as `Disallow: /private`. `url` is serialised, as in `Address.url`. */
  forbiddenBy(url: string): string | undefined {
    if (!this.#asWritten || !this.#decoded) return undefined;
    const path = spell(pathOf(url));
    const rule = this.#asWritten.forbiddenBy(path);
    if (rule !== undefined) return rule;
    const decodedPath = decodeUnreserved(path);
    if (decodedPath === path && this.#decoded === this.#asWritten) return undefined;
    return this.#decoded.forbiddenBy(decodedPath);
  }
}

function readRule(text: string): Rule {
  const anchored = text.endsWith('$');
  const pattern = text.slice(text.indexOf(' ') + 1, anchored ? -1 : undefined);
  return { text, allows: text.startsWith('Allow'), pieces: pattern.split(/\*+/).map(spell), anchored };
}

function decodeRule(rule: Rule): Rule {
  return { ...rule, pieces: rule.pieces.map(decodeUnreserved) };
}

function pathOf(url: string): string {
  const path = /^(?:[^/?#]*\/\/[^/?#]*)?([^#]*)/.exec(url)?.[1] ?? '';
  return path.startsWith('/') ? path : `/${path}`;
}
