import { type Child, fill, html } from './dom.js';
import { inFormWords } from './form-words.js';
import { routeWith } from './place.js';
import { failure } from './widgets.js';

export type Values = Record<string, string>;

export const field = (title: string, control: HTMLElement): Child =>
  html('label', {}, html('span', {}, title), control);

export const input = (name: string, placeholder: string, value?: string | null, required = false): HTMLElement =>
  html('input', { name, placeholder, required, value: value ?? '', autocapitalize: 'off', spellcheck: 'false' });

export const options = (choices: Readonly<Values>, chosen?: string | null): Child =>
  Object.entries(choices).map(([value, text]) => html('option', { value, selected: value === chosen }, text));

/** Shows what `act` throws, or the sentence that it gives, under the fields. What was typed stays. */
export function form(action: string, fields: Child, act: (values: Values) => Promise<string | undefined>): HTMLElement {
  const result = html('div', { class: 'result', role: 'status' });
  const element = html('form', {}, fields, html('button', { class: 'primary' }, action), result);
  element.addEventListener('submit', async (event) => {
    event.preventDefault();
    if (element.ariaBusy === 'true') return;
    element.ariaBusy = 'true';
    const values = Object.fromEntries([...new FormData(element)].map(([name, value]) => [name, String(value).trim()]));
    const done = (text?: string) => text && html('p', { class: 'notice good' }, text);
    fill(result, await act(values).then(done, (error) => failure(worded(element, error))));
    element.ariaBusy = null;
  });
  return element;
}

/** The API starts an error with the name of the parameter, which the form's user has never seen. */
function worded(element: HTMLFormElement, error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const titleOf = (name: string) => element.querySelector(`label:has([name="${name}"]) span`)?.textContent;
  return inFormWords(error.message.replace(/^[a-z-]+(?=[: ])/, (name) => titleOf(name) ?? name));
}

/** Its values join the address, so that a filtered view can be bookmarked, and Back undoes it. It leads to page 1. */
export function filterForm(action: string, ...fields: Child[]): HTMLElement {
  const element = form(action, fields, async (values) => {
    const next = routeWith({ ...values, at: undefined });
    if (next === location.hash) dispatchEvent(new HashChangeEvent('hashchange'));
    else location.hash = next;
    return undefined;
  });
  element.classList.add('filters');
  return element;
}
