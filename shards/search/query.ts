// What a user types, as a tree. NOT binds tightest, then AND (which a space also means), then OR.
import { ShoalError } from '../../src/base/errors.js';
import { wordsOf } from '../../src/text/words.js';

/** Words next to each other. With `isPrefix`, the last is only a word's start. */
export type Phrase = Readonly<{ kind: 'phrase'; words: readonly string[]; isPrefix: boolean }>;
export type Query =
  | Phrase
  | Readonly<{ kind: 'site'; host: string }>
  | Readonly<{ kind: 'not'; part: Query }>
  | Readonly<{ kind: 'and' | 'or'; parts: readonly Query[] }>;

type Token = Readonly<{ at: number; value: Query | 'AND' | 'OR' | 'NOT' | '(' | ')' }>;

// A query's cost grows with its words, and SQLite's parser has a small stack. Past these it is refused.
const MAX_LENGTH = 1000;
const MAX_DEPTH = 10;

const TOKEN = /\(\s*\)|[()]|(?<![^\s(])-(?=[\p{L}"“(])|["“„]([^"“”]*)(["“”]?)(\*?)|[^\s()"“„]+/gu;

export function parseQuery(text: string): Query {
  if (text.length > MAX_LENGTH) throw refusal(`The query is over ${MAX_LENGTH} characters long. Shorten it.`);
  const tokens = [...tokensOf(text)];
  if (tokens.length === 0) throw refusal('The query has no words. Give at least one letter or digit.');
  let next = 0;
  const take = (value: Token['value']): boolean => tokens[next]?.value === value && ++next > 0;

  function either(depth: number): Query {
    const parts = [all(depth)];
    while (take('OR')) parts.push(all(depth));
    return parts.length > 1 ? { kind: 'or', parts } : (parts[0] as Query);
  }

  function all(depth: number): Query {
    const parts = [one(depth)];
    while (next < tokens.length && tokens[next]?.value !== 'OR' && tokens[next]?.value !== ')') {
      take('AND');
      parts.push(one(depth));
    }
    return parts.length > 1 ? { kind: 'and', parts } : (parts[0] as Query);
  }

  function one(depth: number): Query {
    const token = tokens[next++];
    if (!token) {
      const last = tokens.at(-1) as Token;
      throw mistake(text, last.at, `${last.value} needs a word after it. Add one, or take this out.`);
    }
    const { at, value } = token;
    if (typeof value === 'object') return value;
    if (value === ')') throw mistake(text, at, 'A word is missing before this bracket. Add one.');
    if (value === 'AND' || value === 'OR') {
      throw mistake(
        text,
        at,
        `${value} needs a word before it. To search for the word itself, write it in lower case.`,
      );
    }
    if (depth >= MAX_DEPTH) throw mistake(text, at, `This is nested over ${MAX_DEPTH} deep. Simplify the query.`);
    if (value === 'NOT') return { kind: 'not', part: one(depth + 1) };
    const inner = either(depth + 1);
    if (!take(')')) throw mistake(text, at, 'This bracket is never closed. Add a ).');
    return inner;
  }

  const query = either(0);
  const stray = tokens[next];
  if (stray) throw mistake(text, stray.at, 'This bracket closes nothing. Take it out.');
  return query;
}

/** The phrases that a page is sought for, rather than without. */
export function soughtIn(query: Query, isSought = true): Phrase[] {
  if (query.kind === 'phrase') return isSought ? [query] : [];
  if (query.kind === 'site') return [];
  if (query.kind === 'not') return soughtIn(query.part, !isSought);
  return query.parts.flatMap((part) => soughtIn(part, isSought));
}

function* tokensOf(text: string): Iterable<Token> {
  for (const { 0: written, 1: quoted, 2: closer, index: at } of text.matchAll(TOKEN)) {
    if (closer === '') throw mistake(text, at, 'This quotation mark is never closed. Add another after the phrase.');
    if (written === 'AND' || written === 'OR' || written === 'NOT' || written === '(' || written === ')') {
      yield { at, value: written };
    } else if (written === '-') {
      if (/[\p{L}"“(]/u.test(text[at + 1] ?? '')) yield { at, value: 'NOT' };
    } else if (/^site:/i.test(written)) {
      yield { at, value: { kind: 'site', host: hostIn(written.slice('site:'.length), text, at) } };
    } else {
      const words = wordsOf(quoted ?? written);
      if (words.length > 0) yield { at, value: { kind: 'phrase', words, isPrefix: /[^\s]\*"?$/.test(written) } };
    }
  }
}

function hostIn(written: string, text: string, at: number): string {
  const full = /^https?:\/\//i.test(written) ? written : `http://${written.replace(/^\*?\./, '')}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (url?.pathname === '/' && url.search === '') return url.host;
  throw mistake(text, at, 'site: takes a host, with no space before it and no path. Write it as site:example.com.');
}

function mistake(text: string, at: number, problem: string): ShoalError {
  const line = text.replace(/[\s\p{Cc}]/gu, ' ');
  return refusal(`The query has a mistake at character ${at + 1}. ${problem}\n  ${line}\n  ${' '.repeat(at)}^`);
}

const refusal = (message: string): ShoalError => new ShoalError('BAD_QUERY', 'input', message);
