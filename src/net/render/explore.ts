// Brings out all that a page has: waits for it, clicks its buttons and scrolls it, for as long as that brings more.
import type { Actions } from '../../ports/renderer.js';
import type { Reason } from '../../reasons/reason.js';
import { clickable, clicking, type Measure, SCROLL } from './page-scripts.js';
import { MAX_DOM_CHARACTERS, QUIET_MS, TICK_MS, type View } from './view.js';

// Leaves room for the last step's growth, since a DOM past its limit is not stored at all.
const MAX_GROWN_CHARACTERS = MAX_DOM_CHARACTERS / 2;
// A page that grows by itself, with nothing to scroll, is looked at again this often.
const MAX_IDLE_ROUNDS = 3;

/** Gives the reasons why the page may have more. */
export async function explore(view: View, actions: Actions): Promise<Reason[]> {
  const { waitFor, click } = actions;
  const notes: Reason[] = [];
  if (waitFor !== undefined && !(await view.expect(waitFor))) notes.push(['wait-missed', waitFor]);
  // A button can be there before its handler is, and a click that is lost looks like one that changes nothing.
  await view.rest(() => (click.length > 0 ? QUIET_MS : TICK_MS));
  const limit = await unfold(view, actions);
  await view.rest();
  return limit ? [...notes, limit] : notes;
}

async function unfold(view: View, { click, maxScrolls }: Actions): Promise<Reason | undefined> {
  const { traffic } = view;
  const live = new Set(click);
  const nextButton = async (): Promise<string | undefined> => {
    for (const selector of live) if (await view.run(clickable(selector))) return selector;
    return undefined;
  };
  const stateOf = ({ elements, content }: Measure): string => `${elements} ${content}`;
  // A button that leads back to an earlier state, as a toggle does, has nothing more to show.
  const states = new Set<string>();
  let hasScrollGrown = false;
  let idleRounds = 0;

  while (!view.mustEnd) {
    const button = await nextButton();
    if (traffic.actions >= maxScrolls) {
      if (button !== undefined) return ['click-limit', button, maxScrolls];
      return hasScrollGrown ? ['scroll-limit', maxScrolls] : undefined;
    }
    const before = view.now;
    if (before.size > MAX_GROWN_CHARACTERS && traffic.actions > 0) return ['render-limit', "a page's size"];
    states.add(stateOf(before));

    if (button !== undefined) {
      await act(view, clicking(button));
      if (states.has(stateOf(view.now))) live.delete(button);
      hasScrollGrown = false;
      continue;
    }
    const hasScrolled = await act(view, SCROLL);
    hasScrollGrown = hasScrolled && hasGrown(before, view.now);
    // While the page came to rest, it may have got a button, or its first content.
    if ((await nextButton()) === undefined && !hasGrown(before, view.now)) break;
    if (!hasScrolled && ++idleRounds > MAX_IDLE_ROUNDS) break;
  }
  return undefined;
}

/** Says whether the script did anything. */
async function act(view: View, script: string): Promise<boolean> {
  const { traffic, now: before } = view;
  const startedAtMs = performance.now();
  const hasActed = (await view.run(script)) !== false;
  if (hasActed) {
    traffic.actions++;
    view.acted();
    await view.measure();
  }
  // Once an answer has come and is shown, the next step need not wait for the whole quiet.
  await view.rest(() => (traffic.answeredAtMs > startedAtMs && hasGrown(before, view.now) ? TICK_MS : QUIET_MS));
  return hasActed;
}

/** A clock's text grows by a character or two, and is no more content. */
const hasGrown = (before: Measure, after: Measure): boolean =>
  after.elements > before.elements || after.shown > before.shown + 20;
