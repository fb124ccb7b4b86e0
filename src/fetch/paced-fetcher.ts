// Sends a fetcher's requests through a turnstile.
import type { Fetcher } from '../ports/fetcher.js';
import type { Turnstile } from './turnstile.js';

/** A request that is turned away was never sent. It ends as an aborted one, once `onTurnedAway` has done its work. */
export function pacedFetcher(
  fetcher: Fetcher,
  turnstile: Turnstile,
  onTurnedAway: (url: string, forMs: number) => Promise<void>,
): Fetcher {
  return {
    start(request, sink) {
      const pacer = turnstile.pacer((forMs) => void onTurnedAway(request.url, forMs).then(() => open.abort()));
      const open = fetcher.start(request, sink, pacer);
      return open;
    },
    openRequests: () => fetcher.openRequests(),
    close: () => fetcher.close(),
  };
}
