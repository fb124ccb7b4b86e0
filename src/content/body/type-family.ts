import type { Family } from '../../web/http/family.js';

// The first row that matches wins: XHTML and SVG come before the other `+xml` types.
const FAMILIES_BY_TYPE: readonly (readonly [RegExp, Family])[] = [
  [/^(?:text\/html|application\/xhtml\+xml)$/, 'html'],
  [/^text\/css$/, 'css'],
  [/^(?:text|application)\/(?:x-)?(?:javascript(?:1\.[0-5])?|ecmascript|jscript|livescript)$/, 'javascript'],
  [/^image\//, 'image'],
  [/^audio\/|^application\/ogg$/, 'audio'],
  [/^video\/|^application\/mp4$/, 'video'],
  [/^font\/|^application\/(?:(?:x-)?font-|vnd\.ms-(?:fontobject|opentype)$)/, 'font'],
  [/^(?:text|application)\/(?:x-)?(?:json|ndjson|jsonl)$|\+json$/, 'json'],
  [/^(?:text|application)\/xml$|\+xml$/, 'xml'],
  [/^(?:text|application)\/(?:x-)?(?:csv|comma-separated-values|tab-separated-values)$/, 'csv'],
  [/^(?:text|application)\/(?:x-)?pdf$/, 'pdf'],
  [/^text\//, 'text'],
  [/^application\/(?:x-|vnd\.)?(?:zip|gzip|tar|gtar|bzip2?|xz|zstd|7z|rar)(?:-compressed)?$/, 'archive'],
];

/** The family of a MIME type's essence. */
export function familyOf(type: string): Family {
  return FAMILIES_BY_TYPE.find(([pattern]) => pattern.test(type))?.[1] ?? 'other';
}
