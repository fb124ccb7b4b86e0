// Builds a page's `Scanned` from its tags and text in source order. The byte scanner and parse5 both feed it, so the
// two can differ only in how they parse.
import { parseRefresh, type Refresh } from '../../web/http/refresh.js';
import { detach, LinkList, MAX_HREF_LENGTH } from '../css/link-list.js';
import { addCssLinks } from '../css/links.js';
import type { LinkRun } from '../links/link.js';
import type { Scanned } from '../links/scanned.js';
import { AnchorText } from './anchor-text.js';
import { addHtmlLinks, addSvgLinks } from './element-links.js';
import { Label } from './label.js';
import { addLazyLinks } from './lazy-links.js';
import type { Placement, StartTag, Tag } from './tags.js';

// Search engines show about 70 characters. A title left unclosed takes in the rest of the page.
export const MAX_TITLE_LENGTH = 500;

export class Collector {
  readonly #list = new LinkList();
  readonly #metaRobots: { name: string; content: string }[] = [];
  #base: string | undefined;
  #title: Label | undefined;
  #refresh: Refresh | undefined;

  #anchor: AnchorText | undefined;
  /** What the text up to the next tag is. */
  #textRole: 'prose' | 'title' | 'css' | 'hidden' = 'prose';
  #css = '';
  /** From `<noscript>` to the first `</noscript>`, which is what a browser with scripts on skips. */
  #inNoscript = false;
  #openTemplates = 0;
  /** Those from the outermost plain template inward. Its content is not shown, unlike that of a shadow root. */
  #inertTemplates = 0;

  /** True while text, table parts, and tags that are not notable, styled or lazy may go unreported. */
  get isIdle(): boolean {
    return this.#anchor === undefined && this.#textRole === 'prose';
  }

  /** False where `text` would ignore its argument, which then need not be decoded. */
  get wantsText(): boolean {
    if (this.#textRole !== 'prose') return this.#textRole !== 'hidden';
    return this.#anchor !== undefined && this.#inertTemplates === 0 && !this.#anchor.words.isFull;
  }

  text(piece: string): void {
    if (!this.wantsText) return;
    if (this.#textRole === 'css') this.#css += piece;
    else if (this.#textRole === 'title') this.#title?.add(piece);
    else this.#anchor?.words.add(piece);
  }

  get roomForLinks(): number {
    return this.#list.room;
  }

  /** While idle, stands for the tags that have these links, and for the text of the anchors among them. */
  run(run: LinkRun): void {
    if (this.#inertTemplates === 0) this.#list.addRun(run);
  }

  startTag(element: StartTag, placement: Placement): void {
    if (this.#textRole !== 'prose') this.#endText();
    const { tag } = element;
    if (tag.isNotable && placement === 'html' && tag.name === 'template') this.#openTemplate(element);
    if (this.#inertTemplates > 0) return;
    if (this.#anchor?.startTag(element) === false) this.#closeAnchor();
    if (tag.isNotable && placement === 'html') this.#htmlElement(element);
    else if (tag.isNotable && placement === 'svg') this.#svgElement(element);
    // Even on a dropped tag: to know whether a `td` or a `form` is dropped takes the whole tree.
    const style = element.attribute('style');
    if (style !== undefined) addCssLinks(style, this.#list);
    if (element.lazyNames.length > 0) addLazyLinks(element, placement === 'html' ? tag.name : '', this.#list);
  }

  endTag(tag: Tag): void {
    if (this.#textRole !== 'prose') this.#endText();
    if (this.#inertTemplates === 0 && this.#anchor?.endTag(tag) === false) this.#closeAnchor();
    if (!tag.isNotable) return;
    if (tag.name === 'noscript') this.#inNoscript = false;
    if (tag.name === 'template' && this.#openTemplates > 0) {
      this.#openTemplates--;
      if (this.#inertTemplates > 0) this.#inertTemplates--;
    }
  }

  end(): Scanned {
    this.#endText();
    this.#closeAnchor();
    const scanned: { -readonly [Field in keyof Scanned]: Scanned[Field] } = {
      links: this.#list.links,
      linksDropped: this.#list.dropped,
      metaRobots: this.#metaRobots,
    };
    if (this.#base !== undefined) scanned.base = this.#base;
    if (this.#title) scanned.title = this.#title.toString();
    if (this.#refresh) scanned.refresh = this.#refresh;
    return scanned;
  }

  #htmlElement(element: StartTag): void {
    const link = addHtmlLinks(element, this.#list);
    if (link) this.#anchor = new AnchorText(link);
    const { name, hasRawText } = element.tag;
    if (hasRawText) this.#textRole = name === 'style' ? 'css' : 'hidden';
    if (name === 'noscript') this.#inNoscript = true;
    if (this.#openTemplates > 0) return; // A shadow root does not speak for the page.
    if (name === 'meta') this.#meta(element);
    else if (name === 'base') this.#base ??= baseOf(element);
    else if (name === 'title' && !this.#title) {
      this.#title = new Label(MAX_TITLE_LENGTH);
      this.#textRole = 'title';
    }
  }

  #svgElement(element: StartTag): void {
    const link = addSvgLinks(element, this.#list);
    if (element.selfClosing) return;
    if (link) this.#anchor = new AnchorText(link);
    if (element.tag.name === 'style') this.#textRole = 'css';
    if (element.tag.name === 'script') this.#textRole = 'hidden';
  }

  #meta(element: StartTag): void {
    const name = element.attribute('name')?.toLowerCase();
    if (name === 'robots' || name === 'shoal') {
      const content = element.attribute('content');
      if (content !== undefined) this.#metaRobots.push({ name, content });
    }
    if (element.attribute('http-equiv')?.toLowerCase() !== 'refresh') return;
    const refresh = parseRefresh(element.attribute('content') ?? '');
    if (!refresh) return;
    const href = refresh.href === undefined ? undefined : detach(refresh.href);
    const isPagesOwn = !this.#inNoscript && !this.#refresh && (href ?? '').length <= MAX_HREF_LENGTH;
    if (isPagesOwn) this.#refresh = href === undefined ? refresh : { ...refresh, href };
    else if (href !== undefined) this.#list.add(href, 'refresh');
  }

  #openTemplate(element: StartTag): void {
    const mode = element.attribute('shadowrootmode')?.toLowerCase();
    this.#openTemplates++;
    if (this.#inertTemplates > 0 || (mode !== 'open' && mode !== 'closed')) this.#inertTemplates++;
  }

  #endText(): void {
    if (this.#textRole === 'css') addCssLinks(this.#css, this.#list);
    this.#css = '';
    this.#textRole = 'prose';
  }

  #closeAnchor(): void {
    this.#anchor?.close();
    this.#anchor = undefined;
  }
}

/** An overlong base would be copied into every relative link, so it counts as one that names the page itself. */
function baseOf(element: StartTag): string | undefined {
  const href = element.attribute('href');
  return href !== undefined && href.length > MAX_HREF_LENGTH ? '' : href;
}
