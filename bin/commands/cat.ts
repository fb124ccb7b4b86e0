import type { Picks } from '../../cluster/answers/export/plan.js';
import { bodyAs } from '../../cluster/client/body-text.js';
import type { Client } from '../../cluster/client/client.js';
import { captureAt, findPage, outcomeSentence, pageAt, urlsFor } from '../../cluster/client/find-page.js';
import type { Capture, Page } from '../../proto/generated/shoal/v1/reader.js';
import { ShoalError } from '../../src/base/errors.js';
import { isoTime, parseTime } from '../../src/base/units.js';
import { domOf } from '../../src/net/render/copies.js';
import { cleanLines, jsonLine } from '../../src/text/display.js';
import { CHOICE_FLAGS, choiceOf, LINKS_FLAG, oneOf, refuseFlags } from '../options/format-flags.js';
import { NO_PICKS, PICK_FLAGS, picksOf } from '../options/pick-flags.js';
import { TARGET_FLAGS, withClient } from '../options/target.js';
import { bodyJson, forTerminal } from '../print/body.js';
import { type Command, parsedOf } from '../terminal/command.js';

export const command: Command = {
  args: ['URL'],
  flags: [
    { name: 'at', value: 'TIME', help: 'The last copy at or before a date or a duration ago (default: the latest)' },
    {
      name: 'format',
      value: 'NAME',
      help: 'raw (the body; the default), dom (as rendered), or the main content as text or markdown',
    },
    ...PICK_FLAGS,
    LINKS_FLAG,
    ...CHOICE_FLAGS,
    ...TARGET_FLAGS,
  ],
  about: 'Follows redirects. A pipe gets the exact bytes; a terminal gets text without control characters.',
  examples: [
    ['shoal cat example.com/logo.png > logo.png', 'Save a file from the crawl'],
    ['shoal cat example.com --at 7d', 'Print the page as it was a week ago'],
    ['shoal cat example.com/docs --format markdown', 'Read a page without its menus'],
    ['shoal cat example.com/shop --each .product --field name=h2', 'Try selectors on one page, as JSON Lines'],
  ],
  async run(call) {
    const urls = urlsFor(call.args[0] as string);
    const atMs = parsedOf(call.flags, 'at', (text) => parseTime(text, Date.now()));
    const format = oneOf(call.flags, 'format', ['raw', 'dom', 'text', 'markdown']) ?? 'raw';
    if (format === 'raw' || format === 'dom')
      refuseFlags(call.flags, ['select', 'remove'], '--format text or markdown');
    if (format !== 'markdown') refuseFlags(call.flags, ['links'], '--format markdown');
    if ('format' in call.flags)
      refuseFlags(call.flags, ['each', 'field'], 'a cat without --format, and prints JSON Lines');
    const picks = 'format' in call.flags ? NO_PICKS : await picksOf(call.flags);
    const choice = await choiceOf(call.flags);

    return withClient(call, async (client, suggest) => {
      const first = await findPage(client, urls, suggest('pages'));
      const page = await pageAt(client, first, atMs);
      if (page !== first) call.err.note(`${first.url} redirects to ${page.url}`);

      const capture = captureAt(page, atMs);
      if (capture === page.history.at(-1)) {
        if (page.outcome !== 'FETCHED') call.err.note(`${page.url}: ${outcomeSentence(page)}`);
        if (page.truncated) call.err.note('Only the start of the body was kept.');
      }
      if (picks.fields.length > 0)
        return call.out.writeAll(rowsOf(client, page, capture, picks, (text) => call.err.note(text)));
      if (format === 'text' || format === 'markdown') {
        const text = await bodyAs(client, format, page, capture, choice, { links: call.flags.links !== false });
        if (call.json) return call.out.json({ url: page.url, at: isoTime(capture.atMs), format, text });
        return call.out.write(call.out.isTerminal ? cleanLines(text) : text);
      }
      const dom = format === 'dom' ? domOf(page, capture) : undefined;
      if (format === 'dom' && !dom) {
        const remedy = page.renderFault ?? 'Only a copy that was fetched with --render has one.';
        throw new ShoalError('NO_BODY', 'input', `${page.url} has no rendered DOM. ${remedy}`);
      }
      const body = client.body(dom ?? capture, page.url);
      if (call.json) return call.out.json(await bodyJson(page, dom ?? capture, body));
      const shown = dom ? { ...page, charset: 'utf-8' } : page;
      return call.out.writeAll(call.out.isTerminal ? forTerminal(shown, body) : body);
    });
  },
};

/** By the same job as an export's, of whichever copy was asked for, be that an error page. */
async function* rowsOf(client: Client, page: Page, capture: Capture, picks: Picks, note: (message: string) => void) {
  const { pickedRows } = await import('../../cluster/answers/export/picking.js');
  async function* copy(): AsyncIterable<Page> {
    yield { ...page, outcome: 'FETCHED', history: [capture], rendered: domOf(page, capture) };
  }
  for await (const { names, rows } of pickedRows(client, copy(), picks, note, () => true))
    yield rows.map((row) => jsonLine(Object.fromEntries(names.map((name, at) => [name, row[at]])))).join('');
}
