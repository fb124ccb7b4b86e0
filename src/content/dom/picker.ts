// What `--each` and `--field` say, compiled. rows.ts reads a page with it.
import { orUndefined, ShoalError } from '../../base/errors.js';
import { compileJsonPath, type JsonPath } from '../../text/json-path.js';
import type { LdPath } from './ld-path.js';
import { compileSelector, compileWithin, type Search } from './selector.js';

type Json = Readonly<{ kind: 'json'; path: JsonPath }>;
type Ld = Readonly<{ kind: 'ld'; path: LdPath }>;
type Css = Readonly<{ kind: 'css'; search: Search; attribute?: string }>;

export type Each = Css | Json | Ld;
export type Origin = Each | Readonly<{ kind: 'header'; header: string }>;
export type PickedField = Readonly<{ name: string; typed: string; isList: boolean; origin: Origin }>;
export type Picker = Readonly<{ each?: Each; fields: readonly PickedField[] }>;

const FIELD = /^\s*([\p{L}_][\p{L}\p{N}_-]*)(\[\])?\s*=(.+)$/su;

const refusal = (message: string): ShoalError => new ShoalError('BAD_SELECTOR', 'input', message);

export function compilePicker(typedEach: string | undefined, fields: readonly string[]): Picker {
  const each = typedEach === undefined ? undefined : compileEach(typedEach);
  return { each, fields: fields.map((typed) => compileField(typed, each)) };
}

export function compileEach(typed: string): Each {
  const text = typed.trim();
  if (/^ld:/.test(text)) return ldOf(text);
  return text.startsWith('$') ? { kind: 'json', path: compileJsonPath(text) } : cssOf(text, false);
}

export function compileField(typed: string, each?: Each): PickedField {
  const [, name, brackets, rest] = FIELD.exec(typed) ?? [];
  if (name === undefined || rest === undefined)
    throw refusal(`"${typed}" is not NAME=SELECTOR. Write it like price=.price.`);
  return { name, typed, isList: brackets !== undefined, origin: originOf(rest.trim(), each) };
}

function originOf(text: string, each: Each | undefined): Origin {
  const header = /^header:\s*([\w-]+)$/.exec(text)?.[1]?.toLowerCase();
  // `header:first-child` is CSS. So is `header:link`, but no element matches it.
  if (header && (header === 'link' || !orUndefined(() => compileSelector(text)))) return { kind: 'header', header };
  if (text.startsWith('ld:')) {
    if (each?.kind !== 'json') return ldOf(text);
  } else if (text.startsWith('$')) {
    if (each?.kind !== 'css') return { kind: 'json', path: compileJsonPath(text) };
    throw refusal(`"${text}" is a JSONPath, but --each matches elements. Write CSS, like .price.`);
  } else if (each === undefined || each.kind === 'css') {
    const [, css = '', attribute] = /^(.*?)(?:@([\w:-]+))?$/s.exec(text) ?? [];
    if (css === '' && attribute && !each)
      throw refusal(`"${text}" is an attribute of what --each matches. Add --each, or write it like a${text}.`);
    return {
      ...cssOf(css === '' && attribute ? ':scope' : css, each !== undefined),
      attribute: attribute?.toLowerCase(),
    };
  }
  throw refusal(
    `"${text}" is no JSONPath, but --each matches JSON values. Write it like $.price, where $ is the match.`,
  );
}

function cssOf(text: string, isWithin: boolean): Css {
  if (/::(?:text|attr\()[^"']*$/.test(text) && !orUndefined(() => compileSelector(text)))
    throw refusal(`"${text}" is no CSS selector. Leave out ::text, and write a::attr(href) as a@href.`);
  if (isWithin) return { kind: 'css', search: compileWithin(text) };
  const test = compileSelector(text);
  return { kind: 'css', search: (root) => ({ test, roots: [root] }) };
}

function ldOf(text: string): Ld {
  const [type = '', ...keys] = text.slice('ld:'.length).trim().split('.');
  if ([type, ...keys].every((word) => /^[^\s[\]*$]+$/.test(word))) return { kind: 'ld', path: { type, keys } };
  throw refusal(`"${text}" is no path in JSON-LD. Write a type and its properties, like ld:Product.offers.price.`);
}
