// Finds the rule that decides a path. robots-parser gives the verdict, but its cost is the length of all its rules
// times the length of the path. So it is shown only the strongest Disallow and the strongest Allow that can apply.
import { createRequire } from 'node:module';

export type Rule = Readonly<{
  /** As it is shown to the user. */
  text: string;
  allows: boolean;
  /** The spelled text between the wildcards. The first piece starts the path. */
  pieces: readonly string[];
  /** The pattern ends in `$`. */
  anchored: boolean;
}>;

type RobotsParser = (url: string, text: string) => { getMatchingLineNumber(url: string): number };
let robotsParser: RobotsParser | undefined;

// robots-parser wants whole URLs of one origin. Which origin makes no difference.
const ORIGIN = 'http://robots.invalid';

export class Matcher {
  readonly #allows: readonly Rule[];
  readonly #disallows: readonly Rule[];

  constructor(rules: readonly Rule[]) {
    const longestFirst = rules
      .map((rule) => ({ rule, length: patternOf(rule).length }))
      .sort((a, b) => b.length - a.length)
      .map(({ rule }) => rule);
    this.#allows = longestFirst.filter((rule) => rule.allows);
    this.#disallows = longestFirst.filter((rule) => !rule.allows);
  }

  forbiddenBy(path: string): string | undefined {
    const disallow = this.#disallows.find((rule) => fits(rule, path));
    if (!disallow) return undefined;
    const allow = this.#allows.find((rule) => fits(rule, path));
    return decide(allow ? [disallow, allow] : [disallow], path) === disallow ? disallow.text : undefined;
  }
}

// Taking each piece at its first place leaves the most room for the rest, so there is no need to backtrack.
function fits({ pieces, anchored }: Rule, path: string): boolean {
  const first = pieces[0] as string;
  if (!path.startsWith(first)) return false;
  let at = first.length;
  for (let i = 1; i < pieces.length; i++) {
    const piece = pieces[i] as string;
    if (anchored && i === pieces.length - 1) return path.length - piece.length >= at && path.endsWith(piece);
    const found = path.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return !anchored || at === path.length;
}

function decide(candidates: readonly Rule[], path: string): Rule | undefined {
  robotsParser ??= createRequire(import.meta.url)('robots-parser') as RobotsParser;
  // robots-parser drops the `?` of an empty query. An apostrophe can stand in, as no spelled text has one.
  const hasEmptyQuery = path.indexOf('?') === path.length - 1;
  const guard = (text: string): string => (hasEmptyQuery ? text.replaceAll('?', "'") : text);
  const lines = candidates.map((rule) => `${rule.allows ? 'Allow' : 'Disallow'}: ${guard(patternOf(rule))}`);
  const parser = robotsParser(`${ORIGIN}/robots.txt`, `User-agent: *\n${lines.join('\n')}`);
  const firstRuleLine = 2;
  return candidates[parser.getMatchingLineNumber(ORIGIN + guard(path)) - firstRuleLine];
}

function patternOf(rule: Rule): string {
  return rule.pieces.join('*') + (rule.anchored ? '$' : '');
}
