// Who may ask, and how much they may send. Any web page that the user visits can aim requests at a loopback port.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { isIP } from 'node:net';
import { orUndefined } from '../../../src/base/errors.js';
import { isSameSecret } from '../../../src/rpc/token.js';
import { refusal } from './problem.js';

// About ten thousand seeds. A longer list is sent in parts.
const MAX_BODY_BYTES = 1024 * 1024;

/** DNS rebinding needs a name of the attacker's, so addresses pass, and names only where they are known. */
export function checkHost({ headers: { host = '' } }: IncomingMessage, names: readonly string[]): void {
  const [, literal, name] = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::\d+)?$/.exec(host.toLowerCase()) ?? [];
  if (isIP(literal ?? name ?? '') || (name !== undefined && ['localhost', ...names].includes(name))) return;
  throw refusal('FORBIDDEN_HOST', 'This server does not go by that name. Use its address, or serve --allow-host NAME.');
}

export function checkOrigin({ headers: { origin, host = '' } }: IncomingMessage): void {
  if (origin === undefined || [`http://${host}`, `https://${host}`].some((own) => own.toLowerCase() === origin)) return;
  throw refusal('FORBIDDEN_ORIGIN', 'Pages of other origins may not call this API. Call it from a program.');
}

export function checkToken({ headers }: IncomingMessage, token: string): void {
  const [, given = ''] = /^Bearer +(\S+)$/i.exec(headers.authorization ?? '') ?? [];
  if (isSameSecret(given, token)) return;
  throw refusal('UNAUTHORIZED', 'Send "Authorization: Bearer TOKEN", with the text of DIR/token or SHOAL_TOKEN.');
}

const tooLarge = (): Error => refusal('BODY_TOO_LARGE', 'A body may have at most 1 MiB. Send the seeds in parts.');

export function checkLength({ headers }: IncomingMessage): void {
  if (Number(headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
}

export async function readJson(
  request: IncomingMessage,
  response: ServerResponse,
  mayBeEmpty = false,
): Promise<Record<string, unknown>> {
  if (request.headers.expect !== undefined) response.writeContinue();
  const chunks: Buffer[] = [];
  let bytes = 0; // A chunked body states no length.
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    bytes += chunk.length;
    if (bytes > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  if (bytes === 0 && mayBeEmpty) return {};
  // The parser's message is dropped: it quotes the body, which may hold a password.
  const body: unknown = orUndefined(() => JSON.parse(new TextDecoder().decode(Buffer.concat(chunks))));
  if (typeof body === 'object' && body !== null && !Array.isArray(body)) return body as Record<string, unknown>;
  throw refusal('BAD_JSON', 'The body must be one JSON object, in UTF-8. See /openapi.json.');
}

/** A regular expression can take years over one URL, and a glob cannot. */
export function checkPattern(pattern: string): void {
  if (!/^\s*re:/.test(pattern)) return;
  throw refusal('BAD_PATTERN', 'The API takes no regular expressions. Use a glob, such as /blog/*, or the CLI.');
}
