// Replay tools look a POST up as a GET whose query holds the body: `/api?__wb_method=POST&page=2`.
// They convert the request that they are to answer, so an index must convert the stored one in the same way.
import { orUndefined } from '../base/errors.js';

// A body may have 1 MiB. Bodies that differ only past this are not told apart.
const MAX_QUERY_CHARS = 4096;

export function postQueryOf(body: Buffer, contentType = ''): string {
  return wholeQueryOf(body, contentType).slice(0, MAX_QUERY_CHARS);
}

export function urlOfPost(url: string, query: string): string {
  return `${url}${url.includes('?') ? '&' : '?'}__wb_method=POST&${orUndefined(() => decodeURI(query)) ?? ''}`;
}

function wholeQueryOf(body: Buffer, contentType: string): string {
  const text = body.toString();
  switch (contentType.split(';')[0]) {
    case 'application/x-www-form-urlencoded':
      return text;
    case 'application/json':
    case 'text/plain':
      return orUndefined(() => queryOfJson(JSON.parse(text))) ?? '';
    case 'multipart/form-data': {
      const fields = [...text.matchAll(/; name="([^"]+)"\r\n\r\n(.*)/g)];
      return `${new URLSearchParams([...new Map(fields.map(([, name = '', value = '']) => [name, value]))])}`;
    }
    default:
      return `__wb_post_data=${body.toString('base64')}`;
  }
}

/** Each value goes under its nearest name. A name's second use is `name.2_`. */
function queryOfJson(json: unknown): string {
  const query = new URLSearchParams();
  const uses = new Map<string, number>();
  const add = (name: string, value: unknown): void => {
    if (Array.isArray(value)) for (const item of value) add(name, item);
    else if (typeof value === 'object' && value !== null) for (const entry of Object.entries(value)) add(...entry);
    else if (value !== '') {
      const use = (uses.get(name) ?? 0) + 1;
      uses.set(name, use);
      query.append(use > 1 ? `${name}.${use}_` : name, `${value}`);
    }
  };
  add('', json);
  return `${query}`;
}
