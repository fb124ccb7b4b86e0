// The little of HTML's tree builder that decides what a tag means: whether it stands in SVG or MathML, or in a select.
// Invariant: while `isSure` holds, parse5 places every tag so far as this does. Where the answer would take the whole
// stack of open elements, this makes a guess and clears `isSure`.
import type { TagReader } from './tag-reader.js';
import type { Placement, Tag } from './tags.js';

type OpenElement = Readonly<{ name: string; placement: Placement; holdsHtml: boolean }>;

// An end tag searches the open elements, so their number bounds its cost. Real drawings nest a dozen deep.
const MAX_FOREIGN_DEPTH = 64;

const SVG_HOLDING_HTML = new Set(['foreignobject', 'desc', 'title']);
const MATHML_HOLDING_HTML = new Set(['mi', 'mo', 'mn', 'ms', 'mtext']);
const CLOSES_SELECT = new Set(['input', 'keygen', 'textarea']);

export class TreeContext {
  isSure = true;
  /** From the outermost `svg` or `math` inward; empty in ordinary HTML. */
  readonly #open: OpenElement[] = [];
  #inSelect = false;
  #sawFrameset = false;
  #openTemplates = 0;

  /** In ordinary HTML, where only notable tags change anything. */
  get isPlain(): boolean {
    return this.#open.length === 0 && !this.#inSelect;
  }

  /** In a drawing, where a whole shape changes nothing. */
  get isPlainSvg(): boolean {
    const parent = this.#open.at(-1);
    if (parent?.placement !== 'svg' || this.#open.length === MAX_FOREIGN_DEPTH) return false;
    return !parent.holdsHtml && parent.name !== 'annotation-xml';
  }

  get allowsCdata(): boolean {
    return this.#open.at(-1)?.holdsHtml === false;
  }

  startTag(token: TagReader): Placement {
    if (this.#open.length > 0) return this.#startInForeignContent(token);
    if (this.#inSelect) return this.#startInSelect(token);
    return token.tag.isNotable ? this.#startInHtml(token) : 'html';
  }

  endTag(token: TagReader): void {
    if (this.#open.length > 0) this.#endInForeignContent(token);
    else if (token.tag.isNotable) this.#endInHtml(token.tag);
  }

  #endInHtml({ name, isTablePart }: Tag): void {
    if (this.#inSelect && (isTablePart || name === 'template')) this.isSure = false;
    if (isTablePart || name === 'template' || name === 'select') this.#inSelect = false;
    if (name === 'template' && this.#openTemplates > 0) this.#openTemplates--;
  }

  #startInHtml(token: TagReader): Placement {
    switch (token.tag.name) {
      case 'svg':
        return this.#push(token, 'svg');
      case 'math':
        return this.#push(token, 'mathml');
      case 'select':
        this.#inSelect = true;
        break;
      case 'template':
        this.#openTemplates++;
        break;
      case 'col': // A template that starts with one drops nearly every later tag.
        if (this.#openTemplates > 0) this.isSure = false;
        break;
      case 'frameset': // It replaces the body or is dropped, depending on all that came before.
        this.#sawFrameset = true;
        this.isSure = false;
        break;
      case 'frame':
        return this.#sawFrameset ? 'html' : 'dropped';
    }
    return 'html';
  }

  #startInSelect(token: TagReader): Placement {
    const { name, isTablePart } = token.tag;
    if (name === 'script') return 'html';
    if (name === 'select') this.#inSelect = false;
    if (isTablePart || name === 'template') this.isSure = false;
    else if (!CLOSES_SELECT.has(name)) return 'dropped';
    this.#inSelect = false;
    return this.#startInHtml(token);
  }

  #startInForeignContent(token: TagReader): Placement {
    const parent = this.#open.at(-1) as OpenElement;
    if (parent.holdsHtml) return this.#startInHeldHtml(token);
    if (parent.name === 'annotation-xml') this.isSure = false; // Its attributes decide what it holds.
    if (token.tag.name === 'template') this.isSure = false; // Its end tag would pass for that of an HTML template.
    if (!leavesForeignContent(token)) return this.#push(token, parent.placement);
    while (this.allowsCdata) this.#open.pop();
    return this.startTag(token);
  }

  // Diagrams label their boxes with these few tags, which close nothing but an open paragraph.
  #startInHeldHtml(token: TagReader): Placement {
    const { name } = token.tag;
    if (name === 'br') return 'html';
    const isBlock = name === 'div' || name === 'p';
    if (name === 'span' || (isBlock && !this.#open.some((element) => element.name === 'p'))) {
      return this.#push(token, 'html');
    }
    this.isSure = false;
    return this.#startInHtml(token);
  }

  #push(token: TagReader, placement: Placement): Placement {
    if (token.selfClosing && placement !== 'html') return placement;
    if (this.#open.length === MAX_FOREIGN_DEPTH) {
      this.isSure = false;
      return placement;
    }
    const name = this.#nameOf(token);
    const holdsHtml = placement === 'html' || (placement === 'svg' ? SVG_HOLDING_HTML : MATHML_HOLDING_HTML).has(name);
    this.#open.push({ name, placement, holdsHtml });
    return placement;
  }

  #endInForeignContent(token: TagReader): void {
    const name = this.#nameOf(token);
    const index = this.#open.findLastIndex((element) => element.name === name);
    if (index < 0) {
      // It may close an HTML element around the drawing, and the drawing with it.
      this.isSure = false;
      if (token.tag.leavesForeignContent) this.#open.length = 0;
      return;
    }
    const unclosed = this.#open.splice(index).slice(1);
    if (unclosed.some((element) => element.holdsHtml)) this.isSure = false;
  }

  #nameOf(token: TagReader): string {
    if (token.tag.name !== '') return token.tag.name;
    const spelling = token.spelling();
    if (/[^!-~]/.test(spelling)) this.isSure = false; // Whether two such names match depends on the charset.
    return spelling.toLowerCase();
  }
}

function leavesForeignContent(token: TagReader): boolean {
  if (token.tag.name !== 'font') return token.tag.leavesForeignContent;
  return (token.attribute('color') ?? token.attribute('face') ?? token.attribute('size')) !== undefined;
}
