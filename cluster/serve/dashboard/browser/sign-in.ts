import { token } from './api.js';
import { type Child, html } from './dom.js';
import { field, form } from './forms.js';
import type { Live } from './live.js';
import { card, heading, note } from './widgets.js';

/** Keeps the token of a sign-in link, and takes it out of the address bar and the history. */
export function takeLinkedToken(): boolean {
  const linked = new URLSearchParams(location.hash.slice(1)).get('token');
  if (linked === null) return false;
  token.set(linked);
  history.replaceState(null, '', '#/');
  return true;
}

export function signIn(live: Live, onDone: () => void): Child {
  const secret = html('input', { name: 'typed', type: 'password', required: true, autocomplete: 'off' });
  const code = (text: string) => html('code', {}, text);
  const entry = form('Sign in', field('Token', secret), async ({ typed = '' }) => {
    token.set(typed);
    await live.refresh();
    if (live.error) throw token.get() === null ? new Error('That is not the token of this crawl.') : live.error;
    onDone();
    return undefined;
  });
  return [
    heading('Sign in', ['Open the link that ', code('shoal serve'), ' printed, or paste the token here.']),
    card(
      '',
      entry,
      note('It is in the file ', code('token'), ' in the crawl’s directory, or in ', code('SHOAL_TOKEN'), '.'),
    ),
  ];
}
