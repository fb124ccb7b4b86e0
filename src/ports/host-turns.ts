// Crawls that share their hosts take turns at each.

export interface HostTurns {
  /**
   * Gives 0 where the host may be asked now, and then `end` must follow. Otherwise it gives the milliseconds after which
   * to ask again, and keeps the caller's place in the line. `restMs` is the rest that this crawl owes the host.
   */
  begin(host: string, restMs: number): number;
  end(host: string): void;
}

/** What only a running shard knows of a host: it has a request open, or stands in line behind another crawl. */
export type HostActivity = Readonly<{ waitsFor: 'answer' | 'other-crawl'; sinceMs: number }>;
