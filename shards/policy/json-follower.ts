// --follow-json. Invariant: a fetched JSON document's result names the paths that it was read with, so one that was
// read with others is asked for again, and only once.
import { createHash } from 'node:crypto';
import { messageOf } from '../../src/base/errors.js';
import { jsonLinks } from '../../src/content/body/json-links.js';
import type { Response } from '../../src/ports/fetcher.js';
import { decodeText } from '../../src/text/charset.js';
import { compileJsonPath, type JsonPath } from '../../src/text/json-path.js';
import { decodeWhole } from '../../src/web/http/content-coding.js';
import type { Conclusion, Observation } from '../model/conclusion.js';
import { withLinks } from '../model/with-links.js';

const isJson = ({ outcome, family }: Observation): boolean => outcome === 'FETCHED' && family === 'json';

export class JsonFollower {
  readonly #paths: readonly JsonPath[];
  readonly #name: string;

  constructor(paths: readonly string[]) {
    this.#paths = paths.map(compileJsonPath);
    this.#name = createHash('sha1').update(JSON.stringify(paths.toSorted())).digest('base64url').slice(0, 8);
  }

  hasYetToRead(result: Observation): boolean {
    return isJson(result) && result.jsonPaths !== this.#name;
  }

  /** A document that cannot be read keeps its copy, and its reason says why it has no links. */
  apply(conclusion: Conclusion, response: Response | undefined): { conclusion: Conclusion; dropped: number } {
    if (!response || !isJson(conclusion.observation)) return { conclusion, dropped: 0 };
    const observation = { ...conclusion.observation, jsonPaths: this.#name };
    try {
      const body = decodeWhole(response.head.headers, Buffer.concat(response.body), response.decodedBytes || 1);
      const text = decodeText(body, observation.charset ?? 'utf-8');
      const { links, dropped } = jsonLinks(text, observation.type ?? '', this.#paths);
      return { conclusion: withLinks({ ...conclusion, observation }, links), dropped };
    } catch (error) {
      observation.reason = ['bad-json', messageOf(error).slice(0, 120)];
      return { conclusion: { ...conclusion, observation }, dropped: 0 };
    }
  }
}
