// The key that web archive indexes sort by: `http://www.a.test/X/?b=1&a=2` is `test,a)/x?a=2&b=1`.
// A replay tool computes the key of the URL it wants, so these follow the tools' rules and not the crawl's own.

const SESSION_ID =
  /(?:(?:jsessionid|phpsessid|sid)=[\da-z]{32}|aspsessionid[a-z]{8}=[a-z]{24}|cfid=[^&]+&cftoken=[^&]+)(?:&|$)/;

/** pywb's key. ASCII, without spaces. */
export function surtOf(url: string): string {
  const { hostname, port, pathname, search } = new URL(url);
  const labels = hostname.replace(/^www\d*\.|\.$|[[\]]/g, '').split('.');
  const path = respelled(pathname)
    .replace(/\/+/g, '/')
    .replace(/(?<=.)\/$/, '');
  const query = respelled(search.slice(1)).replace(SESSION_ID, '').split('&').sort(byNameThenValue).join('&');
  return `${labels.reverse().join()}${port && `:${port}`})${path}${query && `?${query}`}`;
}

/** ReplayWeb.page's key, which leaves percent-encoding, slashes and session ids as they are. ASCII, without spaces. */
export function literalSurtOf(url: string): string {
  const { hostname, port, pathname, search } = new URL(url.replace(/(?<=^https?:\/\/)www\d*\./, '').toLowerCase());
  const query = search && `?${search.slice(1).split('&').sort().join('&')}`;
  return `${hostname.split('.').reverse().join()}${port && `:${port}`})${pathname}${query}`;
}

/** Undoes every layer of percent-encoding, then encodes only what a line of the index cannot hold. */
function respelled(text: string): string {
  const plain: string[] = [];
  for (const char of text) {
    plain.push(char);
    while (plain.at(-3) === '%' && /^[\da-f]{2}$/i.test(plain.slice(-2).join(''))) {
      plain.push(String.fromCharCode(Number.parseInt(plain.splice(-3).slice(1).join(''), 16)));
    }
  }
  const encoded = (char: string): string => `%${char.charCodeAt(0).toString(16).padStart(2, '0')}`;
  return plain
    .join('')
    .replace(/[^!-~]|[#%]/g, encoded)
    .toLowerCase();
}

function byNameThenValue(a: string, b: string): number {
  const [first, second] = [a.replace('=', '\0'), b.replace('=', '\0')];
  return first < second ? -1 : first > second ? 1 : 0;
}
