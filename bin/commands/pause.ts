import { TARGET_FLAGS, withClient } from '../options/target.js';
import { reportChange } from '../print/change.js';
import type { Command } from '../terminal/command.js';

export const command: Command = {
  flags: TARGET_FLAGS,
  about: 'Requests that are open end as usual. The crawl can still be read and steered.',
  examples: [['shoal pause', 'Leave the network alone until shoal resume']],
  run: (call) =>
    withClient(call, async (client, suggest) => {
      await client.catalog.pause({});
      const text = client.live
        ? `Paused. To lift the pause: ${suggest('resume')}`
        : 'Paused, until shoal resume or the next shoal crawl.';
      await reportChange(call, client, suggest, { text, json: { paused: true } });
    }),
};
