// Why links were never asked for: a line for each cause, with its count and one of its links.
import type { UnaskedCause } from '../../../cluster/answers/check/subject.js';
import { clean, formatCount } from '../../../src/text/display.js';

const CAUSES: Record<UnaskedCause, string> = {
  excluded: 'Left out by --exclude.',
  'logout-link': 'Such an address may log out or delete something. To try it, crawl with --follow-logout.',
  'seed-route': 'Only a browser can show a view of an application. Crawl with --render auto.',
  running: 'A running crawl is only read: check its directory once it has stopped.',
  offline: 'Leave out --offline to try them.',
  limit: 'A limit, such as --max-time or --max-redirects, was reached first.',
};

export class UnaskedLinks {
  readonly #byCause = new Map<UnaskedCause, { count: number; first: string }>();

  readonly add = (url: string, cause: UnaskedCause): void => {
    const { count = 0, first = url } = this.#byCause.get(cause) ?? {};
    this.#byCause.set(cause, { count: count + 1, first });
  };

  notes(): string[] {
    const lines = [...this.#byCause].map(
      ([cause, { count, first }]) =>
        `  ${clean(first)}${count > 1 ? ` and ${formatCount(count - 1)} more` : ''}: ${CAUSES[cause]}`,
    );
    return lines.length > 0 ? ['Links that were never asked for may be broken too.', ...lines] : [];
  }
}
