// Why a crawl is not simply running or finished, with the one action that helps. The Overview and the home view show it.
import type { List, Page, Status } from './answers.js';
import { get, send } from './api.js';
import { type State, stateOf } from './crawl-state.js';
import { type Child, fill, html } from './dom.js';
import { TITLES } from './form-words.js';
import { field, form, input } from './forms.js';
import { AWAITED, type HostNow, hostAction, hostWhy } from './host-state.js';
import { plainly } from './lists.js';
import { HOME, here, prefixOf, type Query, withQuery } from './place.js';
import { unhurried } from './polled.js';
import { readable } from './readable.js';
import { isPressed, timeSpan } from './remedy.js';
import { NO_LIMIT } from './settings-fields.js';
import { shardWarnings } from './shard-warnings.js';
import { failure } from './widgets.js';
import { count, label } from './words.js';

// A crawl that is faster than this waits for no host in particular, and a shorter wait is only its pace.
const SLOW_RATE = 2;
const LONG_WAIT_MS = 3000;
const MAX_SHOWN = 3;
const MAX_REDIRECTS = 5;
const MAY_PASS = /^(?:HTTP_ERROR|TIMEOUT|ROBOTS_UNREACHABLE|BAD_RESPONSE|CRASHED|\w+_FAILED)$/;

const notice = (tone: string, text: Child, action?: Child): Child =>
  html('div', { class: `notice advice ${tone}` }, html('div', {}, text), action);
const urls = (amount: number): string => `${count(amount)} ${amount === 1 ? 'address' : 'addresses'}`;

/** One press, however many clicks: the second of a double click would land on whatever the first has led to. */
export function actionButton(text: string, act: () => Promise<unknown>, onFault: (error: unknown) => void) {
  const element = html('button', { type: 'button' }, text);
  element.addEventListener('click', async ({ detail }) => {
    if (detail > 1 || element.ariaDisabled === 'true') return;
    element.ariaDisabled = 'true';
    await act().catch(onFault);
    element.ariaDisabled = null;
  });
  return element;
}

export class Advice {
  readonly #state = html('div', { class: 'stack' });
  readonly #waits = html('div', { class: 'stack' });
  readonly #fault = html('div', { class: 'stack' });
  readonly element = html('div', { class: 'stack all-advice' }, this.#state, this.#waits, this.#fault);
  readonly #prefix: string;
  #drawn?: string;
  #hosts: HostNow[] = [];

  /** `refresh` asks for the status anew. */
  constructor(
    crawl: string | undefined,
    private readonly refresh: () => Promise<void>,
  ) {
    this.#prefix = prefixOf(crawl);
  }

  /** Without a status nothing is known, and nothing would help. */
  update(status: Status | undefined): void {
    this.element.hidden = !status;
    if (!status) return;
    const state = stateOf(status);
    const { stopReason, stopLimit, stopDetail, place, seeds, byOutcome } = status;
    // A redraw would lose what is being typed.
    const key = JSON.stringify([
      state,
      stopReason,
      stopLimit,
      stopDetail,
      place,
      seeds,
      state !== 'running' && byOutcome,
    ]);
    if (key !== this.#drawn) fill(this.#state, this.#about(state, status));
    this.#drawn = key;
    if (state === 'running' && status.rate < SLOW_RATE) this.#askHosts();
    else this.#hosts = [];
    if (isPressed(this.#waits)) return;
    const isOpen = here().view !== HOME;
    const troubled = shardWarnings(status);
    const blocked = state === 'nothing' ? 0 : (byOutcome.BLOCKED ?? 0);
    fill(
      this.#waits,
      this.#hosts.map((host) => this.#waitFor(host, isOpen)),
      blocked > 0 &&
        notice('warn', `${urls(blocked)} left out as blocked.`, this.#link('Unblock under Hosts', 'hosts')),
      isOpen
        ? troubled
        : troubled.length > 0 && notice('warn', 'A shard is in trouble.', this.#link('See Shards', 'shards')),
    );
  }

  #about(state: State, status: Status): Child {
    if (state === 'empty') return notice('plain', 'It has no address yet.', this.#link('Give it one', ''));
    if (state === 'starting') return notice('plain', 'Starting. The first page comes in a few seconds.');
    if (state === 'paused') return notice('warn', 'Paused. Nothing is fetched until you resume.', this.#resume());
    if (state === 'waiting') return waitingNotice(status);
    if (state === 'limit' || state === 'stopped') return this.#stopped(status);
    if (state === 'nothing' || state === 'seedless') return this.#unfetched(state, status);
    const over = state === 'finished' ? (status.byOutcome.OVER_LIMIT ?? 0) : 0;
    const which = this.#link(urls(over), 'pages', { outcome: 'OVER_LIMIT' });
    return (
      over > 0 && notice('plain', [which, ' left out by a limit.'], this.#link('Raise it in Settings', 'settings'))
    );
  }

  #stopped({ stopReason, stopLimit = '', stopDetail, queued }: Status): Child {
    const left = `Still to fetch: ${urls(queued)}.`;
    if (stopReason === 'max-pages' || stopReason === 'max-bytes' || stopReason === 'max-time') {
      const title = TITLES[stopReason];
      const raise = form('Raise and resume', field(`New “${title}”`, input(stopReason, 'No limit')), async (values) => {
        const typed = values[stopReason] ?? '';
        const isCount = stopReason === 'max-pages' && /^\d+$/.test(typed);
        if (isCount && Number(typed) <= Number(stopLimit)) throw new Error(`Give more than ${stopLimit}.`);
        await this.#post('/crawl', { [stopReason]: typed === '' || NO_LIMIT.test(typed) ? 'none' : typed });
        await this.#post('/resume');
        return undefined;
      });
      const counted = stopReason === 'max-pages' && ' Stylesheets, scripts and pictures do not count as pages.';
      return notice('warn', [`Stopped at its limit: “${title}” is ${stopLimit}. ${left}`, counted], raise);
    }
    const why =
      stopReason === 'min-free'
        ? `Stopped, as the disk has less than ${stopLimit} free. Make room first, such as by deleting a crawl.`
        : `Stopped before the end. ${stopDetail ? plainly(stopDetail) : 'It was interrupted, and nothing is lost.'}`;
    return notice('warn', `${why} ${left}`, this.#resume());
  }

  #unfetched(state: State, { firstSeeds, seeds }: Status): Child {
    const [tone, title] =
      state === 'nothing' ? ['bad', 'Nothing could be fetched.'] : ['warn', 'No start address could be fetched.'];
    const shown = firstSeeds.slice(0, MAX_SHOWN);
    const place = html('div', {}, notice(tone, html('strong', {}, title)));
    Promise.all(shown.map((seed) => this.#endOf(seed))).then(
      (ends) => {
        const why = ({ url, reason, outcome }: Page) =>
          html('p', {}, this.#link(readable(url), 'page', { url }), `: ${plainly(reason ?? label(outcome))}`);
        const rest = seeds > shown.length && html('p', {}, this.#link('See all addresses', 'pages'));
        fill(place, notice(tone, [html('strong', {}, title), ends.map(why), rest], this.#remedyFor(ends)));
      },
      () => fill(place, notice(tone, html('strong', {}, title), this.#link('See why', 'pages'))),
    );
    return place;
  }

  /** Where a seed's redirects lead. */
  async #endOf(url: string, hops = 0): Promise<Page> {
    const page = await get<Page>(`${this.#prefix}/page`, { url });
    if (page.outcome !== 'REDIRECTED' || !page.redirectTo || hops === MAX_REDIRECTS) return page;
    return this.#endOf(page.redirectTo, hops + 1).catch(() => page);
  }

  #remedyFor(ends: readonly Page[]): Child {
    if (ends.some(({ outcome }) => outcome === 'BLOCKED')) return this.#link('Unblock under Hosts', 'hosts');
    const mayPass = ({ outcome, status }: Page) => MAY_PASS.test(outcome) && status !== 404 && status !== 410;
    if (ends.some(mayPass)) return this.#button('Crawl again', '/recrawl', { failed: true });
    return this.#link('Change the address or the settings', 'settings');
  }

  readonly #askHosts = unhurried(async () => {
    const { items } = await get<List<HostNow>>(`${this.#prefix}/hosts`, {
      condition: AWAITED,
      sort: 'since',
      limit: 20,
    });
    const isLong = (host: HostNow) => (host.waitedMs ?? 0) + msToGo(host) >= LONG_WAIT_MS;
    this.#hosts = items.filter(isLong).slice(0, MAX_SHOWN);
  });

  #waitFor(host: HostNow, isOpen: boolean): Child {
    const next = msToGo(host) >= 1000 ? ` Next request in ${timeSpan(msToGo(host))}.` : '';
    const why = plainly(hostWhy({ ...host, nextAt: null }));
    const action = isOpen && hostAction(host, () => void this.refresh());
    const text = [html('strong', {}, `Waiting for ${host.host}. `), why, next];
    return notice(host.action ? 'warn' : 'plain', text, action || this.#link('See Hosts', 'hosts'));
  }

  #resume(): Child {
    return this.#button('Resume', '/resume');
  }

  #button(text: string, path: string, body?: object): Child {
    const onFault = (error: unknown) => fill(this.#fault, failure(plainly((error as Error).message)));
    return actionButton(text, () => this.#post(path, body), onFault);
  }

  async #post(path: string, body?: object): Promise<void> {
    fill(this.#fault);
    await send('POST', this.#prefix + path, body);
    await this.refresh();
  }

  #link(text: string, view: string, query?: Query): Child {
    return html('a', { href: withQuery(`#${this.#prefix}/${view}`, query) }, text);
  }
}

const msToGo = ({ nextAt }: HostNow): number => (nextAt ? Math.max(0, Date.parse(nextAt) - Date.now()) : 0);

function waitingNotice({ place = 1, maxRunning = 1 }: Status): Child {
  const rule = `This server runs ${maxRunning === 1 ? 'one crawl' : `${maxRunning} crawls`} at a time.`;
  const turn = place === 1 ? 'This one is next' : `This one is number ${place} in line`;
  const action = here().view !== HOME && html('a', { href: `#/${HOME}` }, 'Pause another crawl');
  return notice('plain', `Waiting its turn. ${rule} ${turn}, and starts when another ends or is paused.`, action);
}
