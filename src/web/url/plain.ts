// Most links are written as the URL Standard would write them, and joining two strings costs a fraction of a parse.
//
// Invariant: what is plain here comes out of the parser unchanged, and is its own duplicate key.

/** Segments that need no escapes and are no dot segments, with no query. */
const PATH = String.raw`(?:/(?:[\w~+,=@-][\w~+,=@.-]*)?)+`;
// A last label that starts with a letter is no IP address, and one with `--` may be Punycode, which must be checked.
const ORIGIN = String.raw`https?://(?![^/]*--)(?:[a-z\d-]+\.)+[a-z]+`;

const PLAIN_URL = new RegExp(`^${ORIGIN}${PATH}$`);
const PLAIN_PATH = new RegExp(`^${PATH}$`);
// The patterns take stack for each segment.
const MAX_LENGTH = 1024;

export const isPlainUrl = (url: string): boolean => url.length <= MAX_LENGTH && PLAIN_URL.test(url);

export const isPlainPath = (path: string): boolean => path.length <= MAX_LENGTH && PLAIN_PATH.test(path);
