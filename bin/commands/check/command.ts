import { SEEDS_FLAG, SETTING_FLAGS } from '../../options/crawl-input.js';
import { TARGET_FLAGS } from '../../options/target.js';
import type { Command } from '../../terminal/command.js';

export const command: Command = {
  args: ['[URL|FOLDER|FILE…]'],
  flags: [
    { name: 'offline', help: 'Try no outside link; on an existing crawl, make no request at all' },
    { name: 'base-url', value: 'URL', help: 'Where the folder is published; links to there are looked up in it' },
    { name: 'root', value: 'FOLDER', help: "With one file: the site's top folder, in which its links are looked up" },
    { name: 'ignore', value: 'PATTERN', repeatable: true, help: 'Links not to check: a host, a glob, or re:' },
    { name: 'ignore-file', value: 'FILE', repeatable: true, help: 'Such patterns, one a line' },
    { name: 'accept', value: 'LIST', repeatable: true, help: 'Statuses that count as alive, such as 403,5xx' },
    {
      name: 'fail-on',
      value: 'LIST',
      repeatable: true,
      help: 'What gives exit 1: broken (default), missing-fragment, soft-404, unverified, none',
    },
    { name: 'format', value: 'text|json|github|junit', help: 'How to print the findings (default: text)' },
    SEEDS_FLAG,
    { name: 'fresh', help: 'With a URL and --dir: delete the crawl there, and start over' },
    ...TARGET_FLAGS,
    ...SETTING_FLAGS,
  ],
  about:
    'With a URL, a folder or an HTML file it crawls afresh and leaves nothing behind, unless --dir is given. ' +
    'With neither it reads the crawl in --dir, and does not change it. Outside links are tried, and not followed. ' +
    'Here the defaults are --assets all, --max-redirects 20 and --retries 1, and --timeout 15s for outside links.',
  examples: [
    ['shoal check example.com', 'Check a site, and the links that lead out of it'],
    ['shoal check ./public --base-url https://example.com/ --offline', 'Check a built site before it is published'],
    ['shoal check --dir docs --json', 'Check a crawl that exists'],
  ],
  run: async (call) => (await import('./run.js')).runCheck(call),
};
