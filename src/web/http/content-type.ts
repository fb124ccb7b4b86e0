// Reads Content-Type as browsers do (Fetch Standard, "extract a MIME type"), keeping the parts that a crawl uses.
import { MIMEType } from 'node:util';
import { orUndefined } from '../../base/errors.js';

/** `essence` is type and subtype in lower case. `label` is the charset parameter, not yet checked. */
export type ContentType = Readonly<{ essence: string; label?: string }>;

// Nearly every header has this form, and is then spared the full parser.
const USUAL_FORM = /^([a-z]+\/[a-z0-9.+-]+)(?:; ?charset=([\w-]+))?$/;
// A comma inside a quoted string, closed or not, does not end a value.
const LIST_ITEM = /(?:[^",]|"(?:[^"\\]|\\.?)*"?)+/gs;
// An honest header is far shorter, and this bounds the work on one that is not.
const MAX_HEADER_LENGTH = 4096;

/** Takes the values of all Content-Type headers. The last valid one wins, and inherits the charset of its repeats. */
export function contentTypeOf(values: readonly string[]): ContentType | undefined {
  const joined = values.join(', ').slice(0, MAX_HEADER_LENGTH);
  const [, essence, label] = USUAL_FORM.exec(joined) ?? [];
  if (essence !== undefined) return { essence, label };

  let result: ContentType | undefined;
  let inheritedLabel: string | undefined;
  for (const item of joined.match(LIST_ITEM) ?? []) {
    const type = parseMimeType(item);
    if (!type || type.essence === '*/*') continue;
    if (type.essence !== result?.essence) inheritedLabel = type.label;
    result = { essence: type.essence, label: type.label ?? inheritedLabel };
  }
  return result;
}

export function parseMimeType(text: string): ContentType | undefined {
  const type = orUndefined(() => new MIMEType(text));
  return type && { essence: type.essence, label: type.params.get('charset') ?? undefined };
}
