// Checks a request, and finds what answers it.
import type { IncomingMessage, ServerResponse } from 'node:http';
import { dashboardFile } from '../dashboard/files.js';
import { CRAWL_PATH } from './crawl-routes.js';
import { listAsCsv } from './csv-list.js';
import { checkHost, checkLength, checkOrigin, checkToken, readJson } from './guard.js';
import { withEveryCrawl } from './openapi.js';
import { refusal } from './problem.js';
import { RawReply } from './reply.js';
import { checkQuery, type Shared } from './route.js';
import { ROUTES } from './routes.js';

/** `hostNames` are those that the server goes by, beside localhost and addresses. */
export type Guarded = Shared & Readonly<{ token: string; hostNames: readonly string[] }>;

const EVERY_ROUTE = withEveryCrawl(ROUTES);

/** `onRoute` hears the route's name in the table, once it is known. */
export async function dispatch(
  server: Guarded,
  request: IncomingMessage,
  response: ServerResponse,
  onRoute: (name: string) => void,
): Promise<object> {
  const method = request.method === 'HEAD' ? 'GET' : request.method;
  const ticketed = method === 'GET' ? server.tickets.redeem(request.url ?? '', response) : undefined;
  const [path = '', ...search] = (ticketed ?? request.url ?? '').split('?');
  const query = new URLSearchParams(search.join('?'));
  const [, id, rest] = /^\/crawls\/([^/]+)(.*)$/.exec(path) ?? [];
  const pattern = id === undefined ? path : CRAWL_PATH + rest;
  const name = `${method} ${pattern}`;
  const route = EVERY_ROUTE[name];
  if (route) onRoute(name);
  checkHost(request, server.hostNames);
  checkOrigin(request);
  checkLength(request);
  const file = method === 'GET' ? dashboardFile(path) : undefined;
  if (file) return new RawReply(file.type, file.body);

  if (!route) {
    const allowed = Object.keys(EVERY_ROUTE).flatMap((known) =>
      known.endsWith(` ${pattern}`) ? known.split(' ', 1) : [],
    );
    if (allowed.length === 0) throw refusal('NO_ROUTE', 'There is no such route. /openapi.json lists them.');
    response.setHeader('allow', allowed.join(', '));
    throw refusal('BAD_METHOD', `${path} does not take ${method}. Use ${allowed.join(' or ')}.`);
  }
  if (!route.isOpen) {
    if (ticketed === undefined) checkToken(request, server.token);
    checkQuery(route, path, query);
  }
  const body = route.body ? await readJson(request, response, route.isBodyOptional) : {};
  const served = { ...server, ...(id === undefined ? server.crawls.own : server.crawls.get(id)) };
  if (route.csv && query.has('format')) return listAsCsv(route, route.csv, served, query);
  return route.answer(served, { query, body });
}
