// HTML's "parse a srcset attribute". A URL ends at white space and may hold commas, so splitting on them is wrong.

const CANDIDATE_URL = /[^\t\n\f\r ,][^\t\n\f\r ]*/g;

/** The URL of each candidate, whether or not its descriptors are valid. */
export function* srcsetUrls(srcset: string): Generator<string> {
  for (let at = 0; at < srcset.length; ) {
    CANDIDATE_URL.lastIndex = at;
    const url = CANDIDATE_URL.exec(srcset)?.[0];
    if (url === undefined) return;
    at = CANDIDATE_URL.lastIndex;
    let length = url.length;
    while (url[length - 1] === ',') length--;
    if (length === url.length) at = descriptorsEnd(srcset, at);
    yield url.slice(0, length);
  }
}

function descriptorsEnd(srcset: string, start: number): number {
  let inParentheses = false;
  for (let at = start; at < srcset.length; at++) {
    if (srcset[at] === ',' && !inParentheses) return at;
    inParentheses = inParentheses ? srcset[at] !== ')' : srcset[at] === '(';
  }
  return srcset.length;
}
