import { fieldValue, parseField } from '../content/dom/field.js';
import { isHtml, parsePage, type Source, type Tree } from '../content/dom/tree.js';
import { decodeText } from '../text/charset.js';
import { decodeWhole } from '../web/http/content-coding.js';
import type { PluginPage } from './hooks.js';
import type { Body } from './orders.js';

/** Each part is made when the hook first asks for it. `parsing` runs the work that is shoal's, not the hook's. */
export function pluginPage(page: Source, sent: Body, parsing: (parse: () => Tree) => Tree): PluginPage {
  let body: Buffer | undefined;
  let tree: Tree | undefined;
  const bytes = (): Buffer => {
    const { buffer, byteOffset, length } = sent.bytes;
    body ??= decodeWhole(sent.headers, Buffer.from(buffer, byteOffset, length), sent.decodedBytes || 1);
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
      tree ??= parsing(() => parsePage(bytes(), page));
      return fieldValue(tree, page.url, parseField(`value=${selector}`));
    },
  };
}
