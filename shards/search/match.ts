// A query in FTS5's language. Only folded words reach it, in quotes, so no text of a user's is read as syntax.
import type { Phrase, Query } from './query.js';

/** The indexed words that start so, or `undefined` where they are too many to name. */
export type Completions = (prefix: string) => readonly string[] | undefined;

// The `site` column's words start with a pilcrow, which folding takes out of all other text. So a phrase needs no
// column filter, which would make FTS5 read every match's positions.
// Every page has this in its `site` column, since FTS5's NOT needs something to subtract from.
const EVERY_PAGE = '¶all';

/** One word, which the stemmer leaves alone. */
const siteWord = (host: string): string => `¶${Buffer.from(host).toString('hex')}0`;

/** What `site:` finds a URL by: its host with its port, its host, and each domain above that. */
export function siteWordsOf(url: string): string {
  const { host, hostname } = new URL(url);
  const domains = hostname.split('.').map((_, at, labels) => labels.slice(at).join('.'));
  return [EVERY_PAGE, ...[...new Set([host, ...domains])].map(siteWord)].join(' ');
}

export function matchOf(query: Query, complete: Completions, filter = ''): string {
  const inner = (part: Query): string => matchOf(part, complete, filter);
  switch (query.kind) {
    case 'phrase':
      return `${filter}(${spellingsOf(query, complete).join(' OR ')})`;
    case 'site':
      return `site:"${siteWord(query.host)}"`;
    case 'not':
      return `(site:${EVERY_PAGE} NOT ${inner(query.part)})`;
    case 'or':
      return `(${query.parts.map(inner).join(' OR ')})`;
    case 'and': {
      const wanted = query.parts.filter(({ kind }) => kind !== 'not').map(inner);
      const unwanted = query.parts.flatMap((part) => (part.kind === 'not' ? inner(part.part) : []));
      const all = `(${wanted.join(' AND ') || `site:${EVERY_PAGE}`})`;
      return unwanted.length > 0 ? `(${all} NOT (${unwanted.join(' OR ')}))` : all;
    }
  }
}

/** The index holds stems, where `runn*` would miss "running". So a prefix is spelled out into whole words. */
export function spellingsOf({ words, isPrefix }: Phrase, complete: Completions): string[] {
  const quoted = (list: readonly string[]): string => `"${list.join(' ')}"`;
  if (!isPrefix) return [quoted(words)];
  const endings = complete(words.at(-1) as string);
  if (!endings) return [`${quoted(words)}*`];
  return endings.length > 0 ? endings.map((last) => quoted([...words.slice(0, -1), last])) : [quoted(words)];
}
