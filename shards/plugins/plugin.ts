// Calls a plugin's hooks. Invariant: whatever a hook throws or returns, only the one URL fails.
import { decodeText } from '../../src/content/charset.js';
import { fieldValue, parseField } from '../../src/dom/field.js';
import { isHtml, parsePage, type Source, type Tree } from '../../src/dom/tree.js';
import { messageOf } from '../../src/errors.js';
import { decodeWhole } from '../../src/fetch/content-coding.js';
import type { Response } from '../../src/ports/fetcher.js';
import { importHooks } from '../../src/settings/plugin-file.js';
import type { Refusal } from '../records/record.js';
import { sortable } from '../store/keys.js';
import type { Conclusion, Finding } from '../visit/conclude.js';
import type { Plugin, PluginPage } from './hooks.js';

// The data is part of the URL's record, which is read whenever a link to it is met.
const MAX_DATA_BYTES = 64_000;
// A priority is part of a queue's key, which has room for this many whole steps each way, in thousandths.
const MAX_PRIORITY = 1e9;

export class LoadedPlugin {
  static async load(source: string): Promise<LoadedPlugin> {
    return new LoadedPlugin((await importHooks(source)) as Plugin);
  }

  constructor(private readonly hooks: Plugin) {}

  refusalOf(url: string): Refusal | undefined {
    if (!this.hooks.admit) return undefined;
    try {
      const answer = synchronous(this.hooks.admit(new URL(url)));
      if (typeof answer !== 'boolean') throw new Error(`It must return true or false, and returned ${typeof answer}`);
      return answer ? undefined : { outcome: 'OUT_OF_SCOPE', reason: "The plugin's admit hook refuses it." };
    } catch (error) {
      return failure('admit', error);
    }
  }

  /** Text that sorts the highest priority first. */
  orderOf(url: string): string | Refusal {
    if (!this.hooks.priority) return '';
    try {
      const priority = synchronous(this.hooks.priority(new URL(url))) ?? 0;
      if (typeof priority !== 'number' || Number.isNaN(priority)) throw new Error('It must return a number');
      return sortable((MAX_PRIORITY - Math.max(-MAX_PRIORITY, Math.min(priority, MAX_PRIORITY))) * 1000);
    } catch (error) {
      return failure('priority', error);
    }
  }

  /** A page that the hook fails on keeps its copy and its links. */
  applyTo(url: string, conclusion: Conclusion, response: Response | undefined): Conclusion {
    const { finding } = conclusion;
    if (!response || finding.outcome !== 'FETCHED') return conclusion;
    const read = (): Buffer =>
      decodeWhole(response.head.headers, Buffer.concat(response.body), response.decodedBytes || 1);
    const extracted = this.extract({ url, type: finding.type, charset: finding.charset }, read);
    return { ...conclusion, finding: { ...finding, ...extracted } };
  }

  extract(page: Source, read: () => Buffer): Partial<Finding> {
    if (!this.hooks.extract) return {};
    try {
      const value = synchronous(this.hooks.extract(pluginPage(page, read)));
      const data: string | undefined = JSON.stringify(value ?? undefined);
      if (Buffer.byteLength(data ?? '') > MAX_DATA_BYTES) throw new Error(`Its data is over ${MAX_DATA_BYTES} bytes`);
      return { data };
    } catch (error) {
      return { data: undefined, ...failure('extract', error) };
    }
  }
}

/** Each part is made when the hook first asks for it. */
function pluginPage(page: Source, read: () => Buffer): PluginPage {
  let body: Buffer | undefined;
  let tree: Tree | undefined;
  const bytes = (): Buffer => {
    body ??= read();
    return body;
  };
  return {
    url: page.url,
    type: page.type ?? '',
    get body() {
      return bytes();
    },
    get source() {
      return decodeText(bytes(), page.charset ?? 'utf-8');
    },
    select(selector) {
      if (!isHtml(page)) return undefined;
      tree ??= parsePage(bytes(), page);
      return fieldValue(tree, page.url, parseField(`value=${selector}`));
    },
  };
}

function synchronous<Answer>(answer: Answer): Answer {
  if (!(answer instanceof Promise)) return answer;
  // A rejection that nobody handles would end the process.
  answer.catch(() => {});
  throw new Error('It returned a promise, and hooks cannot be async');
}

function failure(hook: keyof Plugin, error: unknown): Refusal {
  const isPrintable = error instanceof Error || typeof error !== 'object';
  const cause = isPrintable ? String(messageOf(error)).slice(0, 300).replace(/\.$/, '') : 'It threw an object';
  return { outcome: 'CRASHED', reason: `The plugin's ${hook} hook failed on it: ${cause}.` };
}
