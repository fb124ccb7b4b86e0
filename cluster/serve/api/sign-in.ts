import { joinHostPort, splitHostPort } from '../../../src/base/host-port.js';

/** A browser cannot go to a wildcard address. */
export function urlOf(address: string): string {
  const { host, port } = splitHostPort(address);
  return `http://${joinHostPort(/^[0.:]+$/.test(host) ? 'localhost' : host, port)}`;
}

/** The token is in the fragment, which a browser sends to no server. */
export const signInLink = (url: string, token: string): string => `${url}/#token=${encodeURIComponent(token)}`;
