// Joins the views to the address.
import { get, token } from './api.js';
import { Bar } from './bar.js';
import { brokenLinks } from './broken-links.js';
import { changes } from './changes.js';
import { type Crawls, isOwnInUse } from './crawl-state.js';
import { type Child, fill, html } from './dom.js';
import { downloads } from './downloads.js';
import { home } from './home.js';
import { hosts } from './hosts.js';
import { Live } from './live.js';
import { overview } from './overview.js';
import { page } from './page.js';
import { pages } from './pages.js';
import { HOME, here } from './place.js';
import { Polled } from './polled.js';
import { report } from './report.js';
import { search } from './search.js';
import { settings } from './settings.js';
import { shards } from './shards.js';
import { signIn, takeLinkedToken } from './sign-in.js';
import { noteDeparture, redrawAt, type Spot, spotInList, spotOfDeparture } from './spot.js';
import { failure, heading, type View } from './widgets.js';

const EVERY_MS = 1000;

const live = new Live();
const crawls = new Polled<Crawls>((signal) => get('/crawls', {}, signal));
const VIEWS: readonly { path: string; title: string; view: View; under?: string }[] = [
  { path: '', title: 'Overview', view: overview(live) },
  { path: 'pages', title: 'Pages', view: pages },
  { path: 'page', title: 'Page', view: page, under: 'pages' },
  { path: 'search', title: 'Search', view: search },
  { path: 'hosts', title: 'Hosts', view: hosts },
  { path: 'broken', title: 'Broken links', view: brokenLinks(live) },
  { path: 'changes', title: 'Changes', view: changes(live) },
  { path: 'report', title: 'Report', view: report },
  { path: 'downloads', title: 'Downloads', view: downloads },
  { path: 'settings', title: 'Settings', view: settings(live) },
  { path: 'shards', title: 'Shards', view: shards(live) },
];

const content = html('div', { class: 'stack' });
const bar = new Bar(live, crawls, (error) => content.prepend(html('div', {}, failure(error))));
let leaving = new AbortController();
/** What is asked for each second, and of which crawl. */
let followed: Readonly<{ polled: Polled<unknown>; crawl?: string }> | undefined;
/** The list whose control is about to change the address. */
let used: Spot | undefined;

function show(): void {
  if (takeLinkedToken()) follow(undefined);
  leaving.abort();
  leaving = new AbortController();
  const { signal } = leaving;
  const { crawl, view: path, query } = here();
  content.replaceChildren();
  const draw = (title: string, tabs: Parameters<Bar['enter']>[0], view: () => Child) => {
    document.title = `${title} · shoal`;
    bar.enter(tabs, signal);
    fill(content, view());
  };
  if (token.get() === null) {
    follow(undefined);
    sessionStorage.clear();
    draw('Sign in', [], () => signIn(show));
  } else if (location.hash === '') {
    follow({ polled: crawls });
    draw('Loading', [], () => html('p', { class: 'loading', role: 'status' }, 'Loading…'));
    crawls.watch(land, signal);
  } else if (path === HOME && crawl === undefined) {
    follow({ polled: crawls });
    draw('Crawls', [], () => home(crawls)(query, signal));
  } else {
    follow({ polled: live, crawl });
    const found = VIEWS.find((entry) => entry.path === path);
    const tabs = VIEWS.filter(({ under }) => under === undefined);
    draw(
      found?.title ?? 'No such view',
      tabs.map((tab) => ({ ...tab, isCurrent: tab.path === (found?.under ?? path) })),
      () => found?.view(query, signal) ?? heading('No such view', 'Pick one above.'),
    );
    live.onAnswer(dropViewIfGone, signal);
  }
}

/** A view would otherwise wait for ever, or show figures of what no longer exists. */
function dropViewIfGone(): void {
  if (!live.isGone) return;
  leaving.abort();
  fill(content, heading('No such crawl', 'Pick another under All crawls.'));
}

/** Whoever serves one crawl of their own is taken straight to it. */
function land(answer: Crawls): void {
  if (location.hash === '') location.replace(answer.items.length === 0 && isOwnInUse(answer) ? '#/' : `#/${HOME}`);
}

/** One crawl's figures must never show under another's name. */
function follow(next: typeof followed): void {
  if (next?.polled === followed?.polled && next?.crawl === followed?.crawl) return;
  followed?.polled.reset();
  followed = next;
  void next?.polled.refresh();
}

function arrive(): void {
  const spot = used ?? spotOfDeparture();
  used = undefined;
  if (spot) {
    redrawAt(spot, content, () => {
      show();
      return leaving.signal;
    });
    return;
  }
  show();
  scrollTo(0, 0);
  content.querySelector('h1')?.focus({ preventScroll: true });
}

addEventListener('hashchange', arrive);
addEventListener('click', ({ target, ctrlKey, metaKey, shiftKey }) => {
  const link = target instanceof Element ? target.closest('a') : null;
  if (!link || ctrlKey || metaKey || shiftKey) return;
  used = spotInList(link);
  if (link.getAttribute('href') !== location.hash) return noteDeparture(link);
  // A link to where the user is changes no address, and should still show things afresh.
  history.replaceState(null, '');
  arrive();
});
const onSubmit = ({ target, submitter }: SubmitEvent) => {
  used = spotInList((target as Element).querySelector<HTMLElement>(':focus') ?? submitter);
};
addEventListener('submit', onSubmit, { capture: true });
token.onChange(show);
document.body.append(bar.element, html('main', {}, bar.trouble, content));
show();
setInterval(() => followed?.polled.tick(), EVERY_MS);
