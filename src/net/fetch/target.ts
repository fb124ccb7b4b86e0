import { joinHostPort } from '../../base/host-port.js';

/** Where a URL's requests go. */
export type Target = Readonly<{
  origin: string;
  secure: boolean;
  /** A name, or an IP address without brackets. */
  host: string;
  port: number;
  /** The value of the `Host` header. */
  authority: string;
}>;

/** Cuts a URL in two without parsing it, so that its path and query keep their spelling. */
export function splitUrl(url: string): { origin: string; path: string } {
  const end = /^[^/]*\/\/[^/?]*/.exec(url)?.[0].length ?? 0;
  return { origin: url.slice(0, end), path: url[end] === '/' ? url.slice(end) : `/${url.slice(end)}` };
}

/** Gives `undefined` for anything but an http or https URL. */
export function parseTarget(origin: string): Target | undefined {
  const url = URL.parse(origin);
  if (!url || !/^https?:$/.test(url.protocol)) return undefined;
  const secure = url.protocol === 'https:';
  return {
    origin: url.origin,
    secure,
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || (secure ? 443 : 80)),
    authority: url.host,
  };
}

/** `host:port`, with the port even where it is the default. */
export function hostAndPort({ host, port }: Target): string {
  return joinHostPort(host, port);
}
