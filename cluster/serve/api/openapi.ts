// The OpenAPI document, made from the table of routes.
import { VERSION } from '../../../src/base/version.js';
import { CRAWL_PATH, CRAWL_ROUTES } from './crawl-routes.js';
import { PARAMETERS, type Route } from './route.js';
import { ref, SCHEMAS, text } from './schemas.js';

type Routes = Readonly<Record<string, Route>>;

const CRAWL_ID = { name: 'id', in: 'path', required: true, schema: text, description: 'As POST /crawls gave it.' };

/** The routes of one crawl, the same again under any crawl's prefix, and those that manage the crawls. */
export function withEveryCrawl(routes: Routes): Routes {
  const prefixed = Object.entries(routes).map(([name, route]) => [
    name.replace(' ', ` ${CRAWL_PATH}`),
    { ...route, id: `${route.id}InCrawl` },
  ]);
  return { ...routes, ...CRAWL_ROUTES, ...Object.fromEntries(prefixed) };
}

export function openApiDocument(routes: Routes): object {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries(withEveryCrawl(routes))) {
    const [method = '', path = ''] = name.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(route, path) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'shoal', version: VERSION, description: 'Start, steer and read a crawl.' },
    security: [{ token: [] }],
    paths,
    components: { schemas: SCHEMAS, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function operationOf(route: Route, path: string): object {
  const { id, summary, query = [], body, isBodyOptional, reply, isOpen, csv, type = 'application/json' } = route;
  return {
    operationId: id,
    summary,
    security: isOpen ? [] : undefined,
    parameters: [
      ...(path.startsWith(CRAWL_PATH) ? [CRAWL_ID] : []),
      ...query.map((name) => ({ name, in: 'query', ...PARAMETERS[name] })),
    ],
    requestBody: body && { required: !isBodyOptional, content: { 'application/json': { schema: body } } },
    responses: {
      200: {
        description: 'Done.',
        content: { [type]: { schema: reply }, ...(csv && { 'text/csv': { schema: text } }) },
      },
      default: {
        description: 'Refused, or failed.',
        content: { 'application/problem+json': { schema: ref('Problem') } },
      },
    },
  };
}
