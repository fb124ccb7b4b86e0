// The headers that a page's script chose, out of all that the browser would send.
import type { BrowserContext, Request } from 'playwright-core';

// shoal sets these itself. A condition or a range would spoil the archived answer, and an override is another method.
const NOT_OWN =
  /^(?:accept(?:-encoding)?|user-agent|cookie|host|range|upgrade-insecure-requests|(?:sec|if|proxy)-.*|x-(?:http-)?method(?:-override)?)$/;
const BROWSERS_LANGUAGE = /^en-US(?:,en;q=0\.9)?$/;

export async function ownHeaders(request: Request, context: BrowserContext): Promise<string[]> {
  const own = Object.entries(request.headers()).filter(([name, value]) => {
    // Servers check it on a POST. On a GET it would keep pages from sharing an answer.
    if (name === 'referer') return request.method() === 'POST';
    return !NOT_OWN.test(name) && !(name === 'accept-language' && BROWSERS_LANGUAGE.test(value));
  });
  // The browser never sees a Set-Cookie, so all that it has came from scripts.
  const cookies = (await context.cookies(request.url())).map(({ name, value }) => `${name}=${value}`);
  if (cookies.length > 0) own.push(['cookie', Buffer.from(cookies.join('; ')).toString('latin1')]);
  return own.flat();
}
