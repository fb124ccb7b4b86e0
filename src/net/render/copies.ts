// A page's history holds its responses and, behind a response that has been replaced, the DOM that it was rendered to.
// Invariant: the last entry is a response, whose DOM is the page's `rendered`. An unchanged DOM is not kept again.
import type { Capture, Page } from '../../../proto/generated/shoal/v1/reader.js';

export type Copy = Readonly<{ response: Capture; dom?: Capture }>;

export const responsesOf = ({ history }: Pick<Page, 'history'>): Capture[] => history.filter(({ isDom }) => !isDom);

/** Oldest first. A response with no DOM of its own has that of the one before it, if their bodies are the same. */
export function copiesOf({ history, rendered }: Pick<Page, 'history' | 'rendered'>): Copy[] {
  const copies: Copy[] = [];
  for (const [at, response] of history.entries()) {
    if (response.isDom) continue;
    const next = history[at + 1] ?? rendered;
    const last = copies.at(-1);
    const inherited = last?.response.digest === response.digest ? last.dom : undefined;
    copies.push({ response, dom: next?.isDom ? next : inherited });
  }
  return copies;
}

export function domOf(page: Page, capture: Capture): Capture | undefined {
  if (capture === page.history.at(-1)) return page.rendered;
  return copiesOf(page).find(({ response }) => response === capture)?.dom;
}
