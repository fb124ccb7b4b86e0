// A page's history as the versions that a reader would have seen, without challenges and passing glitches.
//
// A recrawl keeps those out of the history itself. An import or a store of format 1 has them, so they are judged here
// by the same rules. Invariant: no text is extracted for this, so a state and its time do not depend on the extractor.
import type { Capture, Page } from '../../../proto/generated/shoal/v1/reader.js';
import { glitchIn, hasLasted } from '../../../shards/visit/glitch.js';
import { type Copy, copiesOf, responsesOf } from '../../../src/net/render/copies.js';
import type { Client } from '../../client/client.js';
import { readStored, type Stored } from './stored.js';

// How many states before the one asked about are read: more than the longest run of glitches.
const LOOK_BACK = 4;

export const isGone = ({ status }: Capture): boolean => status === 404 || status === 410;
export const isThere = ({ status }: Capture): boolean => status >= 200 && status < 300;
export const isRedirect = ({ status }: Capture): boolean => [301, 302, 303, 307, 308].includes(status);

/** A copy, when it was first seen to differ from the one before, and the responses that showed it. */
export type State = Copy & Readonly<{ atMs: number; seen: readonly Capture[] }>;

/** Like is compared with like: a response that waits for the browser has not lost what the last DOM showed. */
export const compared = (a: Copy, b: Copy): [Capture, Capture] =>
  a.dom && b.dom ? [a.dom, b.dom] : [a.response, b.response];

export function isSame(a: Copy, b: Copy): boolean {
  const [old, now] = compared(a, b);
  if (isGone(old)) return isGone(now);
  return old.digest === now.digest && (old.status === now.status || (isThere(old) && isThere(now)));
}

/** A failure says nothing about the content, nor does a redirect before there was any. */
export function tellingCaptures(page: Page): Capture[] {
  const responses = responsesOf(page);
  const first = responses.findIndex(isThere);
  return responses.filter((one, at) => isThere(one) || isGone(one) || (isRedirect(one) && first >= 0 && at > first));
}

/** The first copy of each run that shows the same, with the first DOM that the run has. */
export function statesOf(page: Page): State[] {
  const states: State[] = [];
  const telling = new Set(tellingCaptures(page));
  for (const copy of copiesOf(page).filter(({ response }) => telling.has(response))) {
    const last = states.at(-1);
    if (last && isSame(last, copy)) {
      states[states.length - 1] = { ...last, dom: last.dom ?? copy.dom, seen: [...last.seen, copy.response] };
      continue;
    }
    // A DOM comes after its response, which a cursor may have passed by then.
    const atMs = Math.max(copy.response.atMs, last ? compared(last, copy)[1].atMs : 0);
    states.push({ ...copy, atMs, seen: [copy.response] });
  }
  // A redirect that follows from its site's habit was not asked for, and so has no capture.
  const last = states.at(-1)?.response;
  if (last && isThere(last) && page.reasonCode === 'inferred-redirect') {
    const atMs = page.fetchedAtMs ?? last.atMs;
    states.push({ response: { file: '', offset: 0, length: 0, digest: '', status: 301, atMs }, atMs, seen: [] });
  }
  return states;
}

export class History {
  readonly states: readonly State[];
  readonly #read = new Map<Capture, Stored | undefined>();

  constructor(
    private readonly client: Client,
    readonly page: Page,
  ) {
    this.states = statesOf(page);
  }

  /** `undefined` where it is lost or damaged. */
  async read(capture: Capture): Promise<Stored | undefined> {
    if (capture.file === '') return undefined;
    if (!this.#read.has(capture)) {
      const [oldest] = this.#read.keys();
      if (oldest && this.#read.size > LOOK_BACK + 2) this.#read.delete(oldest);
      this.#read.set(capture, await readStored(this.client, this.page, capture));
    }
    return this.#read.get(capture);
  }

  /** Where the page led in that state, if it was a redirect or a refresh. */
  async targetOf(state: State): Promise<string | undefined> {
    const { redirectTo } = this.page;
    if (state === this.states.at(-1) && redirectTo !== undefined) return redirectTo;
    return isGone(state.response) ? undefined : (await this.read(state.response))?.observation.redirectTo;
  }

  /** The state at `index` or, where that is a challenge or a glitch, the good one before it. */
  async standingAt(index: number): Promise<State | undefined> {
    const recent: [State, Stored | undefined][] = [];
    for (let at = index; at >= 0 && recent.length <= LOOK_BACK; at--) {
      const state = this.states[at] as State;
      const stored = isGone(state.response) ? undefined : await this.read(state.response);
      if (stored?.observation.reason?.[0] !== 'challenge') recent.unshift([state, stored]);
      if (recent.length === 0) continue;
      if (!stored || state.response.hasLasted) break;
    }
    let [standing, good] = recent[0] ?? [];
    let doubted: Capture[] = [];
    for (const [state, stored] of recent.slice(1)) {
      if (good && stored && glitchIn(this.page.url, good.observation, stored.observation, stored.response)) {
        doubted = [...doubted, ...state.seen];
        if (!hasLasted(doubted.length, (doubted.at(-1)?.atMs ?? 0) - (doubted[0]?.atMs ?? 0))) continue;
      }
      [standing, good, doubted] = [state, stored, []];
    }
    return standing;
  }
}
