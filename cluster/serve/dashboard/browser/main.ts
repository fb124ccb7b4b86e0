// Joins the views to the address, and keeps the bar above them current.
import { ApiError, send, token } from './api.js';
import { brokenLinks } from './broken-links.js';
import { changes } from './changes.js';
import { fill, html } from './dom.js';
import { downloads } from './downloads.js';
import { hosts } from './hosts.js';
import { Live } from './live.js';
import { overview } from './overview.js';
import { page } from './page.js';
import { pages } from './pages.js';
import { here, route } from './place.js';
import { report } from './report.js';
import { search } from './search.js';
import { settings } from './settings.js';
import { shards } from './shards.js';
import { signIn, takeLinkedToken } from './sign-in.js';
import { sitePicker } from './site-picker.js';
import { badge, button, failure, heading, type View } from './widgets.js';

const live = new Live();
const VIEWS: readonly { path: string; title: string; view: View; under?: string }[] = [
  { path: '', title: 'Overview', view: overview(live) },
  { path: 'pages', title: 'Pages', view: pages },
  { path: 'page', title: 'Page', view: page, under: 'pages' },
  { path: 'search', title: 'Search', view: search },
  { path: 'hosts', title: 'Hosts', view: hosts },
  { path: 'broken', title: 'Broken links', view: brokenLinks },
  { path: 'changes', title: 'Changes', view: changes(live) },
  { path: 'report', title: 'Report', view: report },
  { path: 'downloads', title: 'Downloads', view: downloads },
  { path: 'settings', title: 'Settings', view: settings(live) },
  { path: 'shards', title: 'Shards', view: shards(live) },
];

const nav = html('nav', { 'aria-label': 'Views' });
const state = html('span', { role: 'status' });
const site = html('div');
const trouble = html('div');
const content = html('div', { class: 'stack' });
const steer = button('Pause', () => {
  send('POST', live.status?.state === 'running' ? '/pause' : '/resume').then(
    () => live.refresh(),
    (error) => content.prepend(html('div', {}, failure(error))),
  );
});
const signOut = button('Sign out', () => {
  token.forget();
  show();
});
let leaving = new AbortController();

function show(): void {
  if (takeLinkedToken()) void live.refresh();
  leaving.abort();
  leaving = new AbortController();
  const { view: path, query } = here();
  const found = VIEWS.find((entry) => entry.path === path);
  const isSignedIn = token.get() !== null;
  const tab = ({ path: to, title }: (typeof VIEWS)[number]) =>
    html('a', { href: route(to), 'aria-current': to === (found?.under ?? path) && 'page' }, title);
  fill(nav, isSignedIn && VIEWS.filter(({ under }) => under === undefined).map(tab));
  fill(site, isSignedIn && sitePicker(leaving.signal));
  content.replaceChildren();
  if (!isSignedIn) fill(content, signIn(live, show));
  else fill(content, found?.view(query, leaving.signal) ?? heading('No such view', 'Pick one above.'));
  document.title = `${isSignedIn ? (found?.title ?? 'No such view') : 'Sign in'} · shoal`;
  signOut.hidden = !isSignedIn;
  drawBar();
}

function drawBar(): void {
  const { status, error } = live;
  const isSignedIn = token.get() !== null;
  const current = error ? 'offline' : status?.seeds === 0 ? 'waiting' : status?.state;
  fill(state, isSignedIn && current && badge(current));
  fill(trouble, isSignedIn && Boolean(error) && failure(error));
  steer.hidden = !isSignedIn || !['running', 'paused', 'stopped'].includes(current ?? '');
  steer.textContent = current === 'running' ? 'Pause' : 'Resume';
}

live.onAnswer(() => {
  if (live.error instanceof ApiError && live.error.status === 401) {
    token.forget();
    if (!signOut.hidden) show();
  }
  drawBar();
});

addEventListener('hashchange', () => {
  show();
  scrollTo(0, 0);
  content.querySelector('h1')?.focus({ preventScroll: true });
});

const brand = html(
  'a',
  { class: 'brand', href: route('') },
  html('img', { src: '/assets/icon.svg', alt: '' }),
  'shoal',
);
document.body.append(
  html('header', { class: 'top' }, brand, nav, html('div', { class: 'controls' }, site, state, steer, signOut)),
  html('main', {}, trouble, content),
);
show();
void live.run();
