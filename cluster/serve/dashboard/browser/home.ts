// The server's crawls: listing, starting, renaming and deleting them.
import { Advice } from './advice.js';
import { send } from './api.js';
import { type Crawl, type Crawls, isOwnInUse, stateBadge, stateOf } from './crawl-state.js';
import { type Child, fill, html } from './dom.js';
import { field, form, input } from './forms.js';
import { plainly } from './lists.js';
import { errorsOf } from './live.js';
import { pauseButton } from './pause-button.js';
import { prefixOf, type Query, withQuery } from './place.js';
import type { Polled } from './polled.js';
import { crawlOrder, settingsFields } from './settings-fields.js';
import { button, card, failure, heading, note, type View } from './widgets.js';
import { count, ERRORS, moment, size, sum } from './words.js';

type Row = Readonly<{ element: HTMLElement; update(crawl: Crawl, isOld: boolean): void }>;

const ONE_ONLY =
  'This server shows one cluster that runs elsewhere, so it keeps no other crawls. Add addresses under that crawl’s Settings.';

export const home =
  (crawls: Polled<Crawls>): View =>
  (_, signal) => {
    const list = html('ul', { class: 'stack crawls', 'aria-label': 'Crawls' });
    const rule = html('span', {}, 'Each crawl has its own settings and results.');
    const start = html('div', {}, html('p', { class: 'loading', role: 'status' }, 'Loading…'));
    const jump = button('New crawl', () => start.querySelector('textarea')?.focus());
    const rows = new Map<string | null, Row>();
    let hasForm = false;
    jump.hidden = true;
    crawls.watch((answer) => {
      const all = [...answer.items, ...(isOwnInUse(answer) ? [answer.own] : [])];
      for (const [id, row] of rows) {
        if (all.some((crawl) => crawl.id === id)) continue;
        row.element.remove();
        rows.delete(id);
      }
      for (const [at, crawl] of all.entries()) {
        const row = rows.get(crawl.id) ?? rowOf(crawl, () => crawls.refresh());
        if (!rows.has(crawl.id)) list.insertBefore(row.element, list.children[at] ?? null);
        rows.set(crawl.id, row);
        row.update(crawl, Boolean(crawls.error));
      }
      list.hidden = all.length === 0;
      jump.hidden = all.length < 3 || !answer.canCreate;
      if (hasForm) return;
      hasForm = true;
      const { maxRunning, canCreate } = answer;
      if (canCreate)
        rule.append(` ${maxRunning === 1 ? 'One runs' : `${maxRunning} run`} at a time, and the rest wait.`);
      fill(start, canCreate ? startCard() : html('p', { class: 'notice plain' }, ONE_ONLY));
    }, signal);
    return [heading('Crawls', rule), jump, list, start];
  };

function startCard(): Child {
  const name = html('div', { class: 'whole' }, field('Name (optional)', input('name', 'Its first address')));
  const entry = form('Start crawling', [settingsFields(), name], async (values) => {
    const order = { name: values.name || undefined, ...crawlOrder(values) };
    if (order.urls.length === 0) throw new Error('Enter an address first.');
    const { id } = await send<{ id: string }>('POST', '/crawls', order);
    location.hash = `#${prefixOf(id)}/`;
    return undefined;
  });
  return card('Start a crawl', note('shoal follows the links, obeys robots.txt and keeps every page.'), entry);
}

function rowOf(first: Crawl, refresh: () => Promise<void>): Row {
  let crawl = first;
  const id = first.id ?? undefined;
  const prefix = prefixOf(id);
  const title = html('a', { href: `#${prefix}/` });
  const [state, figures, fault] = [html('span'), html('p', { class: 'note counted' }), html('div', { class: 'stack' })];
  const advice = new Advice(id, refresh);
  const steer = pauseButton(
    () => id,
    refresh,
    (error) => fill(fault, failure(error)),
  );
  const rename = button('Rename', () => {
    const name = field('New name', input('name', '', crawl.name, true));
    ask(`Rename “${crawl.name}”`, 'Save', name, (values) => send('PATCH', prefix, values).then(refresh));
  });
  const remove = button('Delete', () => {
    const loss = html(
      'p',
      { class: 'whole loss' },
      'This stops the crawl, and deletes all its pages and results for good.',
    );
    ask(`Delete “${crawl.name}”?`, 'Delete for good', loss, async () => {
      await send('DELETE', prefix);
      await refresh();
    });
  });
  const actions = html('div', { class: 'actions' }, steer.element, id !== undefined && [rename, remove]);
  const head = html('div', { class: 'crawl-head' }, html('h2', {}, title), state, actions);
  let problem: string | undefined;
  return {
    element: html('li', { class: 'card' }, head, figures, advice.element, fault),
    update(now, isOld) {
      crawl = now;
      const status = isOld ? undefined : (now.status ?? undefined);
      if (title.textContent !== now.name) fill(title, now.name);
      rename.ariaLabel = `Rename ${now.name}`;
      remove.ariaLabel = `Delete ${now.name}`;
      fill(state, stateBadge(status ? stateOf(status) : 'unknown'));
      fill(figures, html('span', {}, figuresOf(now, prefix)));
      // The advice has the way to resume.
      steer.update(status?.state === 'running' ? status : undefined);
      advice.update(status);
      if (now.problem?.detail !== problem) fill(fault, now.problem && failure(plainly(now.problem.detail)));
      problem = now.problem?.detail;
    },
  };
}

function figuresOf({ status, createdAt }: Crawl, prefix: string): Child {
  const since = createdAt ? `made on ${moment(createdAt)}` : 'this server’s own crawl, which cannot be deleted here';
  if (!status) return since;
  const link = (text: string, query: Query) => [html('a', { href: withQuery(`#${prefix}/pages`, query) }, text), ' · '];
  return [
    link(`${count(status.fetched)} fetched`, { outcome: 'FETCHED' }),
    link(`${count(status.byOutcome.QUEUED ?? 0)} queued`, { outcome: 'QUEUED' }),
    link(`${count(errorsOf(status))} failed`, ERRORS),
    `${size(sum(status.shards.map((shard) => shard.diskBytes)))} on disk · ${since}`,
  ];
}

/** A question over the view. Unless it has a field, the keyboard begins on Cancel. */
function ask(title: string, action: string, body: Child, act: (values: object) => Promise<void>): void {
  const entry = form(action, body, async (values) => {
    await act(values);
    dialog.close();
    return undefined;
  });
  const cancel = button('Cancel', () => dialog.close());
  entry.querySelector('.primary')?.before(cancel);
  const dialog = html('dialog', { 'aria-label': title }, card(title, entry));
  dialog.addEventListener('close', () => {
    dialog.remove();
    if (document.activeElement === document.body) document.querySelector('h1')?.focus();
  });
  document.querySelector('main header')?.after(dialog);
  dialog.showModal();
  entry.querySelector('input')?.select();
}
