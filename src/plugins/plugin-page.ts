import { absolute, isHtml, parsePage, type Source, type Tree } from '../content/dom/tree.js';
import { decodeText } from '../text/charset.js';
import { decodeWhole } from '../web/http/content-coding.js';
import type { PluginPage } from './hooks.js';
import type { Body } from './orders.js';
import { selectable } from './selectable.js';

// They are kept in one row with the page's own links.
const MAX_FOLLOWED = 10_000;

/** Runs work that is shoal's, not the hook's. */
export type Parsing = (parse: () => Tree) => Tree;

/** Each part is made when the hook first asks for it. What it follows is put in `followed`. */
export function pluginPage(page: Source, sent: Body, followed: Set<string>, parsing: Parsing): PluginPage {
  let body: Buffer | undefined;
  let tree: Tree | undefined;
  const bytes = (): Buffer => {
    const { buffer, byteOffset, length } = sent.bytes;
    body ??= decodeWhole(sent.headers, Buffer.from(buffer, byteOffset, length), sent.decodedBytes || 1);
    return body;
  };
  const treeOf = (): Tree | undefined => {
    if (isHtml(page)) tree ??= parsing(() => parsePage(bytes(), page));
    return tree;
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
    ...selectable(page.url, treeOf),
    follow(urls) {
      for (const url of [urls].flat()) {
        if (url === undefined || url === null) continue;
        if (typeof url !== 'string' && !(url instanceof URL))
          throw new Error(`follow takes URLs, and was given a value of type ${typeof url}`);
        followed.add(absolute(`${url}`, page.url) ?? `${url}`);
        if (followed.size > MAX_FOLLOWED) throw new Error(`It follows more than ${MAX_FOLLOWED} URLs from one page`);
      }
    },
  };
}
