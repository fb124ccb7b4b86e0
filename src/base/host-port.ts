import { ShoalError } from './errors.js';

const HOST_PORT = /^(?:\[([\da-f:.]+)\]|([\w.-]+)):(\d{1,5})$/i;

/** An IPv6 host comes without its brackets. */
export function splitHostPort(address: string): { host: string; port: number } {
  const [, literal, name, port] = HOST_PORT.exec(address) ?? [];
  const host = literal ?? name;
  if (host === undefined || Number(port) > 65_535) {
    const message = `${JSON.stringify(address)} is not an address. Write HOST:PORT, such as 127.0.0.1:7400 or [::1]:7400.`;
    throw new ShoalError('BAD_ADDRESS', 'input', message);
  }
  return { host, port: Number(port) };
}

export function joinHostPort(host: string, port: number): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}
