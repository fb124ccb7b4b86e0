// Which of a stylesheet's strings and URL tokens a browser would fetch, and as what.
import type { LinkKind } from '../links/link.js';
import { detach, type LinkList } from './link-list.js';
import { CssTokenizer } from './tokenizer.js';

// Most style attributes name no URL. A backslash could spell any of these words.
const MAY_HAVE_LINKS = /url\(|@import|image-set\(|\\/i;

type LinkToken = Readonly<Pick<CssTokenizer, 'value' | 'start' | 'end'>>;

/** Adds the links of a stylesheet, or of a style attribute, to `list`. */
export function addCssLinks(css: string, list: LinkList): void {
  visitCssLinks(css, ({ value }, kind) => list.add(detach(value), kind));
}

/** `token` is a string or a whole `url(…)` without quotes, and holds only during the call. */
export function visitCssLinks(css: string, visit: (token: LinkToken, kind: LinkKind) => void): void {
  if (!MAY_HAVE_LINKS.test(css)) return;
  const tokens = new CssTokenizer(css);
  let atRule: string | undefined; // Set from an at-keyword to its block or semicolon.
  let awaitsImport = false;
  let inFontFace = false;
  let afterUrlFunction = false;
  let depth = 0;
  let imageSetDepth = -1; // Only a string directly inside image-set() is a URL; the one in type() is not.

  for (let token = tokens.next(); token !== 'end'; token = tokens.next()) {
    switch (token) {
      case 'url':
      case 'string': {
        const isUrl = token === 'url' || afterUrlFunction || depth === imageSetDepth;
        if (awaitsImport) visit(tokens, 'stylesheet');
        // The URLs in the preludes of @namespace, @supports and @document are never fetched.
        else if (isUrl && atRule === undefined) visit(tokens, inFontFace ? 'font' : 'image');
        break;
      }
      case 'at-keyword':
        atRule = tokens.value;
        break;
      case 'function':
        depth++;
        if (tokens.value === 'image-set' || tokens.value === '-webkit-image-set') imageSetDepth = depth;
        break;
      case '(':
        depth++;
        break;
      case ')':
        if (depth === imageSetDepth) imageSetDepth = -1;
        if (depth > 0) depth--;
        break;
      case '{':
      case '}':
        inFontFace = token === '{' && atRule === 'font-face';
        atRule = undefined;
        break;
      case ';':
        atRule = undefined;
        break;
    }
    afterUrlFunction = token === 'function' && tokens.value === 'url';
    awaitsImport = token === 'at-keyword' ? atRule === 'import' : awaitsImport && afterUrlFunction;
  }
}
