// The requests of one page that were refused for one cause.

// A reason is stored with its page, so it names this many requests and counts the rest.
const MAX_NAMED = 10;
const MAX_NAME_LENGTH = 200;

export class Refusals {
  readonly #names = new Set<string>();

  add(request: string): void {
    this.#names.add(request.slice(0, MAX_NAME_LENGTH));
  }

  /** The first parameters of a reason, if any was refused. Sorted, so that pages with the same refusals read alike. */
  get listed(): [names: string, count: number, shown: number] | undefined {
    const names = [...this.#names].sort().slice(0, MAX_NAMED);
    return names.length > 0 ? [names.join(', '), this.#names.size, names.length] : undefined;
  }
}
