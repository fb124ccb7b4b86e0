// What a login needs to know of an HTML page. This loads the parser, so it is imported only when it is needed.
import { BodyReader } from '../../src/content/body/body-reader.js';
import { compileSelector, findAll } from '../../src/content/dom/selector.js';
import { attributeOf, type Element, parsePage, rawText, type Tree } from '../../src/content/dom/tree.js';
import type { Resource } from '../../src/ports/renderer.js';

/** `unknown` are the user's fields that the form lacks. They are sent too, as a script may add them. */
export type Submission = Readonly<{ action?: string; isPost: boolean; body: Buffer; unknown: readonly string[] }>;

export class Page {
  readonly #tree: Tree;

  constructor(body: Buffer, charset?: string) {
    this.#tree = parsePage(body, { charset });
  }

  static of({ url, status, headers, body }: Resource): Page {
    const reader = new BodyReader(url, () => true);
    reader.head({ status, statusText: '', httpVersion: '1.1', headers });
    reader.write(body);
    return new Page(body, reader.end().charset);
  }

  matches(css: string): boolean {
    return findAll(compileSelector(css), [this.#tree], 1).length > 0;
  }

  get asksForPassword(): boolean {
    return this.matches('input[type=password i]');
  }

  /** What a browser would send, from the form that has most of `fields`, on a press of Enter. */
  submission(url: string, fields: Readonly<Record<string, string>>): Submission | undefined {
    const names = Object.keys(fields);
    const controls = this.#all('input, button, select, textarea').filter((control) => !has(control, 'disabled'));
    const forms = this.#all('form').map((form) => {
      const own = controls.filter((control) => belongsTo(control, form));
      const unknown = names.filter((name) => !own.some((control) => attributeOf(control, 'name') === name));
      return { form, own, unknown };
    });
    // A form to sign up has the same fields, and more.
    const visible = (own: Element[]): number => own.filter((control) => typeOf(control) !== 'hidden').length;
    const [best] = forms.sort((a, b) => a.unknown.length - b.unknown.length || visible(a.own) - visible(b.own));
    if (!best || best.unknown.length === names.length) return undefined;

    const buttons = best.own.filter((control) => typeOf(control) === 'submit');
    const button = buttons.find((each) => names.includes(attributeOf(each, 'name') ?? '')) ?? buttons[0];
    const sent = new URLSearchParams();
    for (const control of best.own) {
      const name = attributeOf(control, 'name');
      const value = typeOf(control) === 'submit' && control !== button ? undefined : valueIn(control);
      if (name && value !== undefined) sent.append(name, value);
    }
    for (const [name, value] of Object.entries(fields)) sent.set(name, value);

    const said = (name: string) => (button && attributeOf(button, `form${name}`)) || attributeOf(best.form, name);
    const [baseTag] = this.#all('base[href]');
    const base = URL.parse((baseTag && attributeOf(baseTag, 'href')) ?? '', url)?.href ?? url;
    const action = URL.parse(said('action') || url, base)?.href;
    const isPost = said('method')?.toLowerCase() === 'post';
    return { action, isPost, body: Buffer.from(sent.toString()), unknown: best.unknown };
  }

  #all(css: string): Element[] {
    return findAll(compileSelector(css), [this.#tree]);
  }
}

const has = (element: Element, name: string): boolean => attributeOf(element, name) !== undefined;

const typeOf = (control: Element): string =>
  attributeOf(control, 'type')?.toLowerCase() ?? (control.tagName === 'button' ? 'submit' : 'text');

function belongsTo(control: Element, form: Element): boolean {
  if (has(control, 'form')) return attributeOf(control, 'form') === attributeOf(form, 'id');
  // The parser leaves a form that opens between a table's rows empty.
  const holder = form.childNodes.length === 0 ? form.parentNode : form;
  let parent = control.parentNode;
  while (parent && parent !== holder) parent = 'parentNode' in parent ? parent.parentNode : null;
  return parent !== null;
}

function valueIn(control: Element): string | undefined {
  if (control.tagName === 'textarea') return rawText(control);
  if (control.tagName === 'select') {
    const options = findAll(({ tagName }) => tagName === 'option', [control]);
    const chosen = options.find((option) => has(option, 'selected')) ?? options[0];
    return chosen && (attributeOf(chosen, 'value') ?? rawText(chosen).trim());
  }
  const [type, value] = [typeOf(control), attributeOf(control, 'value')];
  if (type === 'checkbox' || type === 'radio') return has(control, 'checked') ? (value ?? 'on') : undefined;
  return ['button', 'reset', 'file', 'image'].includes(type) ? undefined : (value ?? '');
}
