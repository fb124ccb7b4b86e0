// The plainly written part of HTML, over a string with a character for each byte.
// A pattern can match a given text in one way only, so one that fails costs linear time. Each repeat of a group takes
// room on the matcher's stack, so all are bounded.
import { TAGS, type Tag } from './tags.js';

const SPACE = '[\\t\\n\\f\\r ]';
const NAME = '[a-z][a-z0-9:_-]*';
const VALUE = `(?:"[^"]*"|'[^']*'|[\\w#%.:-]+(?=${SPACE}|>))`;
// Without an escape, a character reference, `@import`, `url(` or `image-set(`.
const STYLE_WITHOUT_LINKS = 'style="[^"\\\\&@(]*(?:(?<![lt])\\([^"\\\\&@(]*){0,32}"';

const sticky = (source: string): RegExp => new RegExp(source, 'iy');

/** Attributes other than these, with no link in a style, and any white space after them. */
function attributesBut(...names: string[]): string {
  return `(?:${SPACE}+(?:(?!(?:${[...names, 'style'].join('|')})=)${NAME}=${VALUE}|${STYLE_WITHOUT_LINKS})){0,32}${SPACE}*`;
}

function tagNameBut(isLeftOut: (tag: Tag) => boolean): string {
  const names = [...TAGS.values()].filter(isLeftOut).map(({ name }) => name);
  return `(?!(?:${names.join('|')})[^a-z0-9])${NAME}`;
}

const textAnd = (tags: string[]): RegExp => sticky(`[^<]*(?:<(?:${tags.join('|')})[^<]*){0,1000}`);

const REST_OF_TAG = `${attributesBut()}/?>`;

/** What changes nothing in ordinary HTML, outside an anchor. There table parts and most end tags do not matter. */
export const IDLE_HTML = textAnd([
  `/${tagNameBut(({ name }) => name === 'noscript' || name === 'template')}>`,
  tagNameBut((tag) => tag.isNotable && !tag.isTablePart) + REST_OF_TAG,
  `a${attributesBut('href')}>`,
]);

/** The same in a drawing: whole shapes and labels. */
export const IDLE_SVG = textAnd([
  `(?:path|polygon|polyline|line|rect|circle|ellipse)${attributesBut()}/>`,
  `text${attributesBut()}>[^<]*</text>`,
]);

const INLINE = `(?:</?${tagNameBut((tag) => tag.isNotable || tag.separatesWords)}${REST_OF_TAG}){0,32}`;

/** Tags that change nothing inside an anchor. */
export const INLINE_TAGS = sticky(INLINE);

// Printable ASCII but `&` stands for itself in every charset. These also leave out what would end the value or word.
const HREF = `(?:"([ !#-%'-~]*)"|'([ -%(-~]*)')`;
const WORD = "[!-%'-;=-~]+";
const BESIDE_HREF = attributesBut('href', 'rel', 'hreflang');

/**
 * An anchor's start tag, and the rest of it too if its text needs no tidying.
 * The groups are the href in double quotes, the href in single quotes, and that text.
 */
export const ANCHOR = sticky(
  `<a${BESIDE_HREF}(?<=${SPACE})href=${HREF}${BESIDE_HREF}>${INLINE}(?:(${WORD}(?: ${WORD}){0,32})${INLINE}</a>)?`,
);
