// JSONPath (RFC 9535). The library interprets a path, and runs no script.
import { createRequire } from 'node:module';
import type { JSONValue } from 'json-p3';
import { messageOf } from '../base/errors.js';
import { badSetting } from '../base/refusal.js';

/** The values that it selects, in document order. */
export type JsonPath = (document: unknown) => unknown[];

/** Throws a refusal. */
export function compileJsonPath(text: string): JsonPath {
  const { jsonpath } = createRequire(import.meta.url)('json-p3') as typeof import('json-p3');
  try {
    const query = jsonpath.compile(text);
    return (document) => query.query(document as JSONValue).values();
  } catch (error) {
    throw badSetting(`"${text}" is not a JSONPath: ${messageOf(error)}. Write it like $.items[*].url.`);
  }
}
