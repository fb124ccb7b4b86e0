// The patterns of `--include`, `--exclude` and `shoal policy`.
import { unescape as decodePercent } from 'node:querystring';
import { domainToASCII } from 'node:url';
import { messageOf, ShoalError } from '../../base/errors.js';
import type { Address } from '../url/address.js';
import { escapeNonAscii, normalisePercent } from '../url/percent.js';
import { compileGlob } from './glob.js';

type Matcher = (address: Address) => boolean;

const URL_GLOB = /^([a-z*]+):\/\/([^/?]*)(.*)$/is;
const HOST_THEN_PATH = /^[\w-]+(?:\.[\w-]+)+(?::\d+)?\//;
const URL_EXPRESSION = /^\^\(?(?:\?:)?http|:\\?\/\\?\//;
const DEFAULT_PORTS: Readonly<Record<string, string>> = { http: ':80', https: ':443' };

/** Where either may stand, tells a pattern from a host, which may be written as the URL of its front page. */
export const isUrlPattern = (text: string): boolean => /^re:|^(?:[a-z*]+:\/\/)?(?![a-z*]+:\/\/)[^/?]*[/?]./i.test(text);

export function compilePattern(pattern: string): Matcher {
  if (pattern.trim() === '' || pattern === 're:') {
    throw badPattern(pattern, 'it is empty. Give a glob such as "/blog/*", or "re:" and a regular expression.');
  }
  return pattern.startsWith('re:') ? expressionMatcher(pattern) : globMatcher(pattern);
}

export class UrlFilter {
  readonly #include: readonly Matcher[];
  readonly #exclude: readonly Readonly<{ pattern: string; matches: Matcher }>[];

  constructor(include: readonly string[], exclude: readonly string[]) {
    this.#include = include.map(compilePattern);
    this.#exclude = exclude.map((pattern) => ({ pattern, matches: compilePattern(pattern) }));
  }

  /** The first exclude pattern that matches, as it was written. */
  excludedBy(address: Address): string | undefined {
    return this.#exclude.find(({ matches }) => matches(address))?.pattern;
  }

  /** Whether an include pattern matches, or there is none. It does not look at the exclude patterns. */
  included(address: Address): boolean {
    return this.#include.length === 0 || this.#include.some((matches) => matches(address));
  }
}

/** An expression is searched for in the path and query, or in the whole URL if it has `://` or starts `^http`. */
function expressionMatcher(pattern: string): Matcher {
  const source = pattern.slice('re:'.length);
  let expression: RegExp;
  try {
    expression = new RegExp(source);
  } catch (error) {
    throw badPattern(pattern, `${messageOf(error)}. Correct it, or leave out "re:" to use a glob.`, error);
  }
  const part = URL_EXPRESSION.test(source) ? 'url' : 'path';
  // Escaping the expression instead would break a class such as `[а-я]`.
  const needsDecoding = escapeNonAscii(source) !== source;
  return (address) => expression.test(needsDecoding ? decodePercent(address[part]) : address[part]);
}

/** A glob must match the whole path, with its query or without, so `*.pdf` matches `/a.pdf?download`. */
function globMatcher(pattern: string): Matcher {
  if (pattern.includes('#')) {
    throw badPattern(pattern, 'URLs are matched without their fragment. Leave it out, or write "%23" for a "#".');
  }
  const [, scheme, authority = '', path = ''] = URL_GLOB.exec(pattern) ?? [];
  if (scheme === undefined) {
    const matchesPath = anyOf(pathGlobs(respell(pattern)));
    // `example.com/a` and `v1.2/a` look alike, so both readings count.
    const matchesUrl = HOST_THEN_PATH.test(pattern) ? globMatcher(`http*://${pattern}`) : undefined;
    return (address) => matchesPath(respell(address.path)) || (matchesUrl?.(address) ?? false);
  }
  const lowerScheme = scheme.toLowerCase();
  const matchesScheme = compileGlob(lowerScheme);
  if (!matchesScheme('http') && !matchesScheme('https')) {
    throw badPattern(pattern, 'only http and https URLs are crawled. Start it with "http://", "https://" or "*://".');
  }
  // The parts are matched one by one, so that a `*` in the host cannot run on into the path.
  const matchesAuthority = compileGlob(respellAuthority(authority, lowerScheme));
  const matchesPath = anyOf(pathGlobs(respell(path.startsWith('/') ? path : `/${path}`)));
  return ({ origin, path }) => {
    const colon = origin.indexOf(':');
    return (
      matchesScheme(origin.slice(0, colon)) &&
      matchesAuthority(origin.slice(colon + '://'.length)) &&
      matchesPath(respell(path))
    );
  };
}

/** Spells out what a short pattern stands for. */
function pathGlobs(glob: string): string[] {
  const globs = withSubtree(glob);
  if (glob.startsWith('/') || glob.startsWith('*')) return globs;
  if (glob.startsWith('?') || /^[^/?]+=/.test(glob)) {
    const parameter = glob.replace(/^\?/, '');
    const withValue = parameter.endsWith('=') ? `${parameter}*` : parameter;
    return [`*?${withValue}`, `*&${withValue}`].flatMap((start) => [start, `${start}&*`]);
  }
  return globs.map((relative) => `*/${relative}`);
}

/** A plain path also stands for all that lies under it. */
function withSubtree(glob: string): string[] {
  if (/[*?]/.test(glob)) return [glob];
  return glob.endsWith('/') ? [`${glob}*`] : [glob, `${glob}/*`];
}

function anyOf(globs: readonly string[]): (path: string) => boolean {
  const matchers = globs.map(compileGlob);
  return (path) => {
    const mark = path.indexOf('?');
    return matchers.some((matches) => matches(path) || (mark >= 0 && matches(path.slice(0, mark))));
  };
}

/** Gives a pattern and a path the same spelling. The URL parser escapes `'` in a query, but not in a path. */
function respell(text: string): string {
  return normalisePercent(escapeNonAscii(text)).replaceAll("'", '%27');
}

function respellAuthority(authority: string, scheme: string): string {
  const ascii = authority.toLowerCase().replace(/[^.:]+/g, (label) => {
    return escapeNonAscii(label) === label ? label : domainToASCII(label);
  });
  const defaultPort = DEFAULT_PORTS[scheme];
  return defaultPort && ascii.endsWith(defaultPort) ? ascii.slice(0, -defaultPort.length) : ascii;
}

function badPattern(pattern: string, problem: string, cause?: unknown): ShoalError {
  return new ShoalError('BAD_PATTERN', 'input', `The pattern "${pattern}" cannot be used: ${problem}`, { cause });
}
