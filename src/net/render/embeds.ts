// The pictures, fonts and media that a tab asked for. Many are in no markup, such as those of a rule that a script made.
import type { Embed } from '../../ports/renderer.js';

// A script can ask for new ones without end. Past either limit, only those that the DOM names become links.
const MAX_EMBEDS = 5000;
const MAX_CHARACTERS = 1_000_000;

const KINDS: ReadonlyMap<string, Embed['kind']> = new Map([
  ['image', 'image'],
  ['font', 'font'],
  ['media', 'media'],
  ['texttrack', 'media'],
]);

export class Embeds {
  readonly #kinds = new Map<string, Embed['kind']>();
  #characters = 0;

  /** Sorted, since the order of a browser's requests differs from run to run. */
  get listed(): Embed[] {
    return [...this.#kinds].map(([url, kind]) => ({ url, kind })).sort((a, b) => (a.url < b.url ? -1 : 1));
  }

  note(url: string, resourceType: string): void {
    const kind = KINDS.get(resourceType);
    if (!kind || !/^https?:/.test(url) || this.#kinds.has(url)) return;
    if (this.#kinds.size === MAX_EMBEDS || this.#characters + url.length > MAX_CHARACTERS) return;
    this.#kinds.set(url, kind);
    this.#characters += url.length;
  }
}
