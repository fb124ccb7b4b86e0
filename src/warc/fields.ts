// WARC records and HTTP messages start alike: one line, then `Name: value` lines, then an empty line.

type Fields = Readonly<{
  firstLine: string;
  /** Names and values alternate. */
  fields: string[];
  /** The offset after the empty line, if the bytes reach that far. */
  end?: number;
}>;

/** Takes bare LFs and folded lines, and skips a line that has no colon. */
export function splitFields(bytes: Buffer, encoding: 'latin1' | 'utf8'): Fields {
  const end = endOfFields(bytes);
  const [firstLine = '', ...lines] = bytes.toString(encoding, 0, end).split(/\r?\n/);
  const fields: string[] = [];
  for (const line of lines) {
    const colon = line.indexOf(':');
    if (/^[ \t]/.test(line) && fields.length > 0) fields[fields.length - 1] += ` ${unindent(line)}`;
    else if (colon > 0) fields.push(line.slice(0, colon), unindent(line.slice(colon + 1)));
  }
  return { firstLine, fields, end };
}

function endOfFields(bytes: Buffer): number | undefined {
  for (let at = bytes.indexOf(0x0a); at >= 0; at = bytes.indexOf(0x0a, at + 1)) {
    if (bytes[at + 1] === 0x0a) return at + 2;
    if (bytes[at + 1] === 0x0d && bytes[at + 2] === 0x0a) return at + 3;
  }
  return undefined;
}

function unindent(text: string): string {
  return text.replace(/^[ \t]+/, '');
}
