// Crawling again, now or on a schedule, and how far that has come.
import { Advice, actionButton } from './advice.js';
import type { Status } from './answers.js';
import { get, send } from './api.js';
import { type State, stateOf } from './crawl-state.js';
import { type Child, fill, html } from './dom.js';
import { field, form, options } from './forms.js';
import type { Live } from './live.js';
import { loaded } from './loading.js';
import { here, route } from './place.js';
import { card, failure, note } from './widgets.js';
import { count, moment, sum } from './words.js';

type Schedule = Readonly<{
  every: string | null;
  nextAt: string | null;
  skipped: { at: string; because: keyof typeof SKIPPED } | null;
  fault: string | null;
}>;

const INTERVALS = { '': 'Never', '1h': 'Every hour', '6h': 'Every 6 hours', '1d': 'Every day', '7d': 'Every week' };
const SKIPPED = { paused: 'was paused', running: 'was still running', empty: 'had no address' };
const HALTS: Partial<Record<State, string>> = {
  paused: 'Paused',
  waiting: 'Waiting its turn',
  limit: 'Stopped at a limit',
  stopped: 'Stopped before the end',
};

const addresses = (amount: number): string => `${count(amount)} ${amount === 1 ? 'address' : 'addresses'}`;
const notice = (tone: string, ...text: Child[]): Child => html('p', { class: `notice ${tone}` }, text);

/** For any view. It leads to Changes, where the progress shows. */
export function crawlAgainButton(live: Live, text = 'Crawl again', order: object = { all: true }): HTMLElement {
  const result = html('div');
  const begin = async () => {
    fill(result);
    await send('POST', '/recrawl', order);
    await live.refresh();
    location.hash = route('changes');
  };
  const element = actionButton(text, begin, (error) => fill(result, failure(error)));
  return html('div', {}, element, result);
}

export function crawlAgainCard(live: Live, signal: AbortSignal): Child {
  const progress = html('div', { class: 'stack' });
  const waits = new Advice(here().crawl, () => live.refresh());
  const all = crawlAgainButton(live);
  all.firstElementChild?.classList.add('primary');
  const failed = crawlAgainButton(live, 'Retry what failed', { failed: true });
  live.watch((status) => {
    const { latestRecrawl, byOutcome } = status;
    const failures = [latestRecrawl?.found.failed, status.failed, byOutcome.HTTP_ERROR, byOutcome.ROBOTS_UNREACHABLE];
    // It would take the place of the pass that is under way.
    failed.hidden = !failures.some(Boolean) || latestRecrawl?.isOver === false;
    fill(progress, progressOf(status));
    waits.update(!live.error && stateOf(status) === 'running' ? status : undefined);
  }, signal);
  return card('Now', progress, waits.element, html('div', { class: 'fields' }, all, failed));
}

function progressOf(status: Status): Child {
  const { latestRecrawl, recrawlStartedAtMs = 0, queued } = status;
  if (!latestRecrawl) return note('Asks for every page again and follows new links. Earlier versions are kept.');
  const { found, isOver } = latestRecrawl;
  const asked = sum(Object.values(found));
  const failed = found.failed ?? 0;
  const began = moment(new Date(recrawlStartedAtMs).toISOString());
  if (!isOver) {
    const halted = HALTS[stateOf(status)];
    const failures = failed > 0 ? ` (${count(failed)} failed)` : '';
    return [
      html('progress', { 'aria-label': 'Crawling again', max: asked + queued || 1, value: asked }),
      html('p', {}, `${halted ?? 'Crawling again'}: ${addresses(asked)} asked for${failures}, ${count(queued)} to go.`),
      note(`It began on ${began}. `, halted && html('a', { href: route('') }, 'See what helps')),
    ];
  }
  const why = html('a', { href: route('changes', { change: 'unchecked' }) }, 'See why');
  const ending =
    asked === 0
      ? notice('plain', 'Finished. There was nothing to ask for.')
      : failed === asked
        ? notice('bad', `Nothing could be checked: ${addresses(asked)} failed. Earlier copies are kept. `, why)
        : failed > 0
          ? notice('warn', `Finished. ${count(failed)} of ${addresses(asked)} failed. `, why)
          : notice('good', `Finished. Checked ${addresses(asked)}.`);
  return [ending, note(`It began on ${began}.`)];
}

export function scheduleCard(live: Live, signal: AbortSignal): Child {
  const draw = async () => {
    const read = () => get<Schedule>('/schedule', {}, signal);
    let schedule = await read();
    const state = html('div', { class: 'stack' }, scheduleOf(schedule));
    const { every } = schedule;
    const choices = every === null || every in INTERVALS ? INTERVALS : { ...INTERVALS, [every]: `Every ${every}` };
    const from = html('input', { type: 'datetime-local', name: 'nextAt' });
    const fields = [
      field('How often', html('select', { name: 'every' }, options(choices, every))),
      field('First time (optional)', from),
    ];
    const editor = form('Set schedule', fields, async (values) => {
      const nextAt = values.nextAt ? new Date(values.nextAt).toISOString() : null;
      schedule = await send('PUT', '/schedule', { every: values.every || null, nextAt });
      from.value = '';
      fill(state, scheduleOf(schedule));
      return 'The schedule is saved.';
    });
    live.watch(async () => {
      if (schedule.nextAt === null || Date.parse(schedule.nextAt) > Date.now()) return;
      // The bar tells of a server that does not answer.
      schedule = await read().catch(() => schedule);
      fill(state, scheduleOf(schedule));
    }, signal);
    return [state, editor];
  };
  return card('On a schedule', loaded(draw));
}

function scheduleOf({ nextAt, skipped, fault }: Schedule): Child {
  const missed = skipped && `It was left out on ${moment(skipped.at)}, as the crawl ${SKIPPED[skipped.because]}.`;
  return [
    fault && failure(`${nextAt ? 'It could not begin, and will be tried again. ' : ''}${fault}`),
    missed && notice('warn', missed),
    nextAt ? html('p', {}, `Next on ${moment(nextAt)}.`) : note('Nothing is scheduled.'),
  ];
}
