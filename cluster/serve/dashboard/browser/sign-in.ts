import { isAccepted, token } from './api.js';
import { type Child, html } from './dom.js';
import { field, form } from './forms.js';
import { card, failure, heading, note } from './widgets.js';

const WRAPPING = /^[\s"'`“”„‘’«»<\u200b]+|[\s"'`“”‘’«»>\u200b]+$/g;

function linkedIn(text: string): string | undefined {
  const [, fragment] = /#(token=\S*)/.exec(text) ?? [];
  return fragment && (new URLSearchParams(fragment).get('token') ?? undefined);
}

/** Keeps the token of a sign-in link, and takes it out of the address bar and the history. */
export function takeLinkedToken(): boolean {
  const linked = linkedIn(location.hash);
  if (linked === undefined) return false;
  token.set(linked.replace(/[“”‘’]/g, ''));
  history.replaceState(null, '', location.pathname);
  return true;
}

export function signIn(onDone: () => void): Child {
  const secret = html('input', { name: 'typed', type: 'password', required: true, autocomplete: 'off' });
  const refusal = html('div', { hidden: !token.wasRefused });
  if (token.wasRefused) refusal.append(failure(STALE) as Node);
  const entry = form('Sign in', field('Token or link', secret), async ({ typed = '' }) => {
    refusal.hidden = true;
    const bare = typed.replace(WRAPPING, '');
    // A token that was chosen by hand may itself begin with a quote.
    for (const candidate of new Set([linkedIn(bare) ?? bare, typed])) {
      if (!(await isAccepted(candidate))) continue;
      token.set(candidate);
      onDone();
      return undefined;
    }
    throw new Error('That is not the token of this server. Copy the whole link again, and paste it here.');
  });
  return [
    heading('Sign in', 'Open the sign-in link of this server, or paste it here. Its token alone will do too.'),
    card('', refusal, entry, note('Whoever runs this server was shown the link when it started.')),
  ];
}

const STALE = 'This server does not accept the token that you came with. It may be cut short, or another server’s.';
