import type { Client } from '../../cluster/client/client.js';
import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import type { Settings } from '../../src/settings/settings.js';
import type { Suggest } from '../terminal/command.js';

/** A crawl that has just finished or stopped: all that its summary is made from. */
export type Ending = Readonly<{
  status: Status;
  settings: Settings;
  records: Pick<Client, 'page' | 'pages' | 'links' | 'body' | 'onDamage'>;
  /** Of this run alone. */
  elapsedMs: number;
  /** It had finished before this command, which gave it nothing new. */
  wasFinished: boolean;
  /** The flags that give the seeds again, where the crawl stopped before it had read them all. */
  unreadSeeds?: string;
  suggest: Suggest;
}>;

/** Something the user should know, and the command that acts on it. */
export type Advice = Readonly<{ text: string; command?: string }>;
