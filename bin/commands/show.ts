import { findPage, urlsFor } from '../../cluster/client/find-page.js';
import { wholePageJson } from '../../cluster/client/page-row.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import { pageLines } from '../print/page.js';
import type { Command } from '../terminal/command.js';

export const command: Command = {
  args: ['URL'],
  flags: TARGET_FLAGS,
  examples: [
    ['shoal show example.com/about', 'See what became of a URL, and why'],
    ['shoal show example.com --json | jq .timings', 'See where the time of its request went'],
  ],
  run(call) {
    const urls = urlsFor(call.args[0] as string);
    return withClient(call, async (client, suggest) => {
      const page = await findPage(client, urls, suggest('pages'));
      await (call.json ? call.out.json(wholePageJson(page)) : call.out.lines(pageLines(page, call.out)));
    });
  },
};
