import { findPage, followRedirects, outcomeSentence, urlsFor } from '../../cluster/client/find-page.js';
import type { PageLink } from '../../proto/generated/shoal/v1/reader.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import type { Command } from '../terminal/command.js';
import { type Column, printList } from '../terminal/table.js';

const COLUMNS: readonly Column<PageLink>[] = [
  { title: 'KIND', value: (link) => link.kind, colour: () => 'dim' },
  { title: 'TO', value: (link) => link.to, colour: (link) => (link.invalid ? 'red' : undefined) },
  { title: 'REL', value: (link) => link.rel },
  { title: 'TEXT', value: (link) => link.text },
];

export const command: Command = {
  args: ['URL'],
  flags: TARGET_FLAGS,
  about: "In the page's own order. A pipe gets kind, target, rel and text, parted by tabs.",
  examples: [
    ['shoal links example.com', 'See where the front page leads'],
    ['shoal links example.com | cut -f2 | sort -u', 'List each target once'],
  ],
  run(call) {
    const urls = urlsFor(call.args[0] as string);
    return withClient(call, async (client, suggest) => {
      const first = await findPage(client, urls, suggest('pages'));
      const page = await followRedirects(client, first);
      if (page !== first) call.err.note(`${first.url} redirects to ${page.url}`);
      const toJson = ({ from, to, kind, text, rel, invalid }: PageLink) => ({ from, to, kind, text, rel, invalid });
      if ((await printList(call, client.links(page.url), COLUMNS, toJson)) > 0) return;
      call.err.note(`${page.url} has no links.${page.outcome === 'FETCHED' ? '' : ` ${outcomeSentence(page)}`}`);
    });
  },
};
