import { counted } from '../../src/text/display.js';
import { readCrawlInput, SEEDS_FLAG, SETTING_FLAGS } from '../options/crawl-input.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import { reportChange } from '../print/change.js';
import { type Command, usageError } from '../terminal/command.js';

export const command: Command = {
  args: ['[URL…]'],
  flags: [SEEDS_FLAG, ...TARGET_FLAGS, ...SETTING_FLAGS],
  about: 'Works whether the crawl is running or not. Settings apply to the whole crawl, not only to the new seeds.',
  examples: [
    ['shoal add example.org', 'Crawl another site into the same directory'],
    ['shoal add --delay 5s', 'Slow a running crawl down'],
    ['shoal add --seeds sites.csv --catalog crawler:7400', 'Give a list to a cluster'],
  ],
  async run(call) {
    const { given, seeds } = await readCrawlInput(call);
    const settings = Object.keys(given);
    if (seeds === undefined && settings.length === 0) {
      throw usageError('There is nothing to add. Give URLs, --seeds FILE or a setting.');
    }
    return withClient(call, async (client, suggest) => {
      await client.configure(given);
      let added = 0;
      if (seeds !== undefined) {
        const described = await client.settings();
        for await (const batch of seeds(String(described.find(({ name }) => name === 'scope')?.value))) {
          await client.catalog.addSeeds(batch);
          added += batch.urls.length;
          call.err.liveLine(`${counted(added, 'seed')} added`);
        }
        call.err.liveLine('');
      }
      const changed = settings.length === 0 ? '' : `Set ${settings.map((name) => `--${name}`).join(', ')}.`;
      const text = `${changed} ${added === 0 ? '' : `Added ${counted(added, 'seed')}.`}`.trim();
      await reportChange(call, client, suggest, { text, json: { added, settings } });
    });
  },
};
