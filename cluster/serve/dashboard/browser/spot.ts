// Each change of the address draws the whole view anew. Sorting, paging and filtering leave the user at the list, and
// Back leads to the link that was followed.
const LINKS = 'th a, .subsets a, .pager a';
const FIELDS = '.filters :is(input, select, button)';

/** Takes the user to a place in a view that has loaded. Gives what should have the keyboard. */
export type Spot = () => HTMLElement | null | undefined;

const all = (selector: string, within: ParentNode = document) => [...within.querySelectorAll<HTMLElement>(selector)];

/** Nothing, unless `control` sorts, pages or filters a list. */
export function spotInList(control: HTMLElement | null): Spot | undefined {
  const card = control?.closest<HTMLElement>('.card');
  const kind = [LINKS, FIELDS].find((selector) => control?.matches(selector));
  if (!control || !card || !kind) return undefined;
  const [cardAt, controlAt] = [all('main .card').indexOf(card), all(kind, card).indexOf(control)];
  const isTurn = control.closest('.pager') !== null;
  return () => {
    const next = all('main .card')[cardAt];
    if (!next) return undefined;
    if (!isTurn) return all(kind, next)[controlAt];
    next.scrollIntoView();
    return all(':is(tbody, .hits) a', next)[0];
  };
}

type Departure = Readonly<{ top: number; linkAt: number }>;

/** The browser's history keeps it. Its own scrolling comes before the rows are there. */
export function noteDeparture(link: HTMLElement): void {
  history.replaceState({ top: scrollY, linkAt: all('main a').indexOf(link) } satisfies Departure, '');
}

/** Nothing, unless the user has been at this step of the history before, and left it by a link. */
export function spotOfDeparture(): Spot | undefined {
  const left: Departure | null = history.state;
  if (!left) return undefined;
  return () => {
    scrollTo(0, left.top);
    return all('main a')[left.linkAt];
  };
}

/** `draw` replaces `content`, which keeps its height until the new rows are there, so that nothing jumps. */
export function redrawAt(spot: Spot, content: HTMLElement, draw: () => AbortSignal): void {
  const height = content.offsetHeight;
  const signal = draw();
  content.style.minHeight = `${height}px`;
  const observer = new MutationObserver(settle);
  function release(): void {
    observer.disconnect();
    signal.removeEventListener('abort', release);
    content.style.minHeight = '';
  }
  function settle(): void {
    if (content.querySelector('.loading')) return;
    release();
    if (content.contains(document.activeElement)) return; // The user has moved on.
    (spot() ?? content.querySelector('h1'))?.focus();
  }
  observer.observe(content, { childList: true, subtree: true });
  signal.addEventListener('abort', release);
  settle();
}
