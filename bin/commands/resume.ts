import { TARGET_FLAGS, withClient } from '../options/target.js';
import { reportChange } from '../print/change.js';
import type { Command } from '../terminal/command.js';

export const command: Command = {
  flags: TARGET_FLAGS,
  about: 'This lifts a pause. To go on with a crawl whose process has ended, run shoal crawl.',
  examples: [['shoal resume', 'Go on after shoal pause']],
  run: (call) =>
    withClient(call, async (client, suggest) => {
      await client.catalog.resume({});
      const text = client.live ? 'Resumed.' : 'The crawl is not paused now.';
      await reportChange(call, client, suggest, { text, json: { paused: false } });
    }),
};
