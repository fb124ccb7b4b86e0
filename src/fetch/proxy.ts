// An HTTP proxy. It is sent plain requests with their whole URL, and asked for a tunnel to each https origin.
import { unescape as percentDecode } from 'node:querystring';
import { ShoalError } from '../errors.js';
import { parseTarget, type Target } from './target.js';

/** `authorization` is a secret. The rest may be shown. */
export type HttpProxy = Readonly<{ target: Target; authorization?: string }>;

export function parseProxy(text: string): HttpProxy {
  const spelled = text.includes('://') ? text : `http://${text}`;
  const url = URL.canParse(spelled) ? new URL(spelled) : undefined;
  const target = url?.protocol === 'http:' ? parseTarget(url.origin) : undefined;
  if (url === undefined || target === undefined) {
    // The text is not repeated, since it may hold a password.
    throw new ShoalError('BAD_PROXY', 'input', '--proxy must have the form http://[USER:PASSWORD@]HOST:PORT.');
  }
  if (url.username === '' && url.password === '') return { target };
  const credentials = `${percentDecode(url.username)}:${percentDecode(url.password)}`;
  return { target, authorization: `Basic ${Buffer.from(credentials).toString('base64')}` };
}
