// From the bytes of a robots.txt to its `key: value` lines, forgiving the mistakes that Google forgives.

// RFC 9309 §2.5 asks crawlers to read at least this much. What lies past it is ignored.
export const MAX_ROBOTS_BYTES = 500 * 1024;

type Key = 'user-agent' | 'allow' | 'disallow' | 'crawl-delay' | 'sitemap';

/** Each character of `value` stands for one byte, because a path need not be valid UTF-8. */
type Line = Readonly<{ key: Key; value: string }>;

const SPELLINGS: readonly (readonly [Key, RegExp])[] = [
  ['disallow', /^(?:diss?all?ow|diasllow|disallaw)/i],
  ['allow', /^allow/i],
  ['user-agent', /^user[- ]?agent/i],
  ['crawl-delay', /^crawl[- ]?delay/i],
  ['sitemap', /^site-?map/i],
];

export function* linesOf(body: Buffer): Iterable<Line> {
  const lines = textOf(body.subarray(0, MAX_ROBOTS_BYTES)).split(/[\r\n]/);
  // Half a rule is another rule: `Allow: /public` cut to `Allow: /` would open the whole site.
  // A body of exactly the limit counts as cut, since a download stops there.
  if (body.length >= MAX_ROBOTS_BYTES) lines.pop();
  for (const text of lines) {
    const line = readLine(text);
    if (line) yield line;
  }
}

function textOf(bytes: Buffer): string {
  const littleEndian = bytes[0] === 0xff && bytes[1] === 0xfe;
  if (littleEndian || (bytes[0] === 0xfe && bytes[1] === 0xff)) {
    const units = Buffer.from(bytes.subarray(2, bytes.length - (bytes.length % 2)));
    return Buffer.from((littleEndian ? units : units.swap16()).toString('utf16le')).toString('latin1');
  }
  // Google also skips the first one or two bytes of a UTF-8 BOM.
  return bytes.toString('latin1').replace(/^\xef(?:\xbb\xbf?)?/, '');
}

function readLine(text: string): Line | undefined {
  const content = trimBlanks(text.split('#', 1)[0] as string);
  const colon = content.indexOf(':');
  // Without a colon, a line of exactly two words is still a key and a value.
  const [name, value, ...rest] =
    colon >= 0 ? [content.slice(0, colon), content.slice(colon + 1)] : content.split(/[ \t]+/);
  if (name === undefined || value === undefined || rest.length > 0) return undefined;
  const key = SPELLINGS.find(([, spelling]) => spelling.test(name))?.[0];
  return key && { key, value: trimBlanks(value) };
}

// String.trim would also take byte A0, which ends UTF-8 characters such as "à".
function trimBlanks(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && text.charCodeAt(start) <= 0x20) start++;
  while (end > start && text.charCodeAt(end - 1) <= 0x20) end--;
  return text.slice(start, end);
}
