import { parseDuration, parseTime } from '../../../src/base/units.js';
import { CHOICE_FLAGS, choiceOf, parsedListOf } from '../../options/format-flags.js';
import { FILTER_FLAGS, pageFilterOf } from '../../options/page-filter.js';
import { TARGET_FLAGS } from '../../options/target.js';
import { type Command, parsedOf } from '../../terminal/command.js';

export const command: Command = {
  flags: [
    { name: 'since', value: 'TIME', help: 'A date or a duration ago (default: the start of the latest recrawl)' },
    { name: 'diff', help: 'Show how the main text differs' },
    ...CHOICE_FLAGS,
    { name: 'ignore-text', value: 'REGEX', repeatable: true, help: 'Text within a line that is not compared' },
    ...[
      { name: 'exit-code', help: 'Exit with 1 if there is a change' },
      { name: 'cursor', value: 'FILE', help: 'Remembers what was told, so that the next run tells only what is new' },
      { name: 'webhook', value: 'URL', help: 'Post the changes there, at least once (default: SHOAL_WEBHOOK)' },
      { name: 'watch', help: 'Keep looking for changes until interrupted' },
      { name: 'every', value: 'D', help: 'With --watch: the rest between two looks (default: 10s)' },
    ].map((flag) => ({ ...flag, group: 'Being told' })),
    ...FILTER_FLAGS.filter(({ name }) => name !== 'outcome' && name !== 'status'),
    ...TARGET_FLAGS,
  ],
  about:
    'It compares stored copies, and fetches nothing: run shoal recrawl first. Gone means 404 or 410, and moved a redirect. ' +
    'Tokens, "last updated" times, challenges and passing glitches are no change. ' +
    'A pipe gets change, time, URL and where it has moved to, parted by tabs.',
  examples: [
    ['shoal changes --diff', 'See what the latest recrawl found'],
    ['shoal changes --since 7d --select .price', 'List the pages whose price changed this week'],
    ['shoal changes --cursor told.db --exit-code', 'For cron: tell each change once'],
    ['shoal changes --watch --webhook https://example.com/hook', 'Post changes beside shoal recrawl --watch'],
  ],
  async run(call) {
    const { flags } = call;
    const { compileIgnored } = await import('../../../cluster/answers/changes/noise.js');
    const query = {
      ...(await choiceOf(flags)),
      sinceMs: parsedOf(flags, 'since', (text) => parseTime(text, Date.now())),
      diff: flags.diff === true,
      ignoreText: parsedListOf(flags, 'ignore-text', compileIgnored),
      filter: pageFilterOf(flags),
    };
    return (await import('./run.js')).runChanges(call, query, parsedOf(flags, 'every', parseDuration));
  },
};
