// Addresses as people type and paste them. The server judges each; this only says where one ends and the next begins.
const HAS_SCHEME = /^[a-z]+:\/\//i;
const HAS_HOST = /^(?:localhost|\[[\da-f:]+\]|[\p{L}\d-]+(?:\.[\p{L}\d-]+)+|[\w-]+(?=:\d))(?::\d+)?(?:[/?#]|$)/iu;
const FILE_NAME = /^[^/]*\.(?:x?html?|php|aspx?|pdf|txt|xml|docx?|jpe?g|png)(?:[?#]|$)/i;
const ENDS_IN_A_PATH = /^(?:[a-z]+:\/\/)?[^/]+\/(?!\/).*[^/]$/i;
// A comma is at home in a path or a query. It parts addresses before a space, after a host, and before a scheme.
const SEPARATOR = /[,;]+(?:\s+|$)|(?<=(?:^|\s|:\/\/)[^/?\s]+\/?)[,;](?=[^/\s]*[.:])|(?<!\?\S*)[,;](?=https?:\/\/)/i;
const WRAPPING = /^["'“”‘’<]+|["“”‘’>]+$/g;

const isAddress = (word: string): boolean => HAS_SCHEME.test(word) || (HAS_HOST.test(word) && !FILE_NAME.test(word));

export function addressesIn(typed: string): string[] {
  const parts = typed.split(/[\r\n\t]+/).flatMap((line) => line.split(SEPARATOR));
  return [...new Set(parts.flatMap(partedAtSpaces))];
}

/** A space inside a path belongs to it, as in `/annual report.pdf`. */
function partedAtSpaces(part: string): string[] {
  const words = part
    .split(/\s+/)
    .map((word) => word.replace(WRAPPING, ''))
    .filter((word) => !/^[-*•]?$/.test(word));
  const addresses: string[] = [];
  for (const word of words) {
    const last = addresses.at(-1) ?? '';
    if (isAddress(word) || words.length === 1) addresses.push(word);
    else if (ENDS_IN_A_PATH.test(last)) addresses[addresses.length - 1] = `${last} ${word}`;
    else throw new Error(`“${word}” is not an address. Put one on each line, such as https://example.com/.`);
  }
  return addresses;
}
