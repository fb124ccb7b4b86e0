// The names that shoal uses in a crawl's directory. Everything else in it is someone else's, and is never touched.

/** Says that the directory holds a crawl. It is the last file made, and the first removed. */
export const MANIFEST = 'crawl.json';
/** Stands in for the manifest while a crawl is made or deleted. It says that `CONTENTS` are ours, and worthless. */
export const DRAFT = 'crawl.json.draft';
/** Never removed: a process could otherwise lock the old one while another locks its replacement. */
export const LOCK = 'shoal.lock';

export const CATALOG = 'catalog.json';
export const SEED_LOG = 'seed-log';
export const LARGE_SETTINGS = 'settings';
export const UNREAD_SEEDS = 'unread-seeds.json';
export const SAMPLE = 'sample.json';
export const SCHEDULE = 'schedule.json';
export const TOKEN = 'token';
export const ENDPOINT = 'endpoint.json';
export const SHARDS = 'shards';
export const CLUSTER = 'cluster';
export const CURSORS = 'cursors';
/** Stands while a repair has yet to follow the seeds and links again, and to count the pages. */
export const REPAIRING = 'repairing';

/** A server's other crawls. They are not the `CONTENTS` of this one, so starting over leaves them. */
export const CRAWLS = 'crawls';
/** In each of those: its name, and the process that a server last started for it. */
export const LABEL = 'label.json';
export const SERVED_PID = 'served.pid';

export const CONTENTS: readonly string[] = [
  CATALOG,
  SEED_LOG,
  LARGE_SETTINGS,
  UNREAD_SEEDS,
  SAMPLE,
  SCHEDULE,
  TOKEN,
  ENDPOINT,
  SHARDS,
  CLUSTER,
  CURSORS,
  REPAIRING,
];

/** Where this process writes a file before it takes its name. */
export const temporaryName = (name: string): string => `${name}.${process.pid}.shoal-tmp`;
export const isTemporary = (name: string): boolean => name.endsWith('.shoal-tmp');
