// The OpenAPI document, made from the table of routes.
import { VERSION } from '../../../src/base/version.js';
import { PARAMETERS, type Route } from './route.js';
import { ref, SCHEMAS, text } from './schemas.js';

export function openApiDocument(routes: Readonly<Record<string, Route>>): object {
  const paths: Record<string, object> = {};
  for (const [name, route] of Object.entries(routes)) {
    const [method = '', path = ''] = name.split(' ');
    paths[path] = { ...paths[path], [method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'shoal', version: VERSION, description: 'Start, steer and read a crawl.' },
    security: [{ token: [] }],
    paths,
    components: { schemas: SCHEMAS, securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function operationOf({ id, summary, query = [], body, reply, isOpen, csv, type = 'application/json' }: Route): object {
  return {
    operationId: id,
    summary,
    security: isOpen ? [] : undefined,
    parameters: query.map((name) => ({ name, in: 'query', ...PARAMETERS[name] })),
    requestBody: body && { required: true, content: { 'application/json': { schema: body } } },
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
