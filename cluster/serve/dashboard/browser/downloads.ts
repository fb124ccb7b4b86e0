// The crawl as files to keep.
import { get } from './api.js';
import { type Child, html } from './dom.js';
import { downloadButton } from './download-button.js';
import { field, options } from './forms.js';
import { loaded } from './loading.js';
import { type Query, siteHere } from './place.js';
import { card, empty, heading, note, type View } from './widgets.js';

const TABLES = {
  pages: 'Pages, with their text',
  links: 'Links',
  issues: 'Things to mend',
  sections: 'Text by heading',
};
const FORMATS = { jsonl: 'JSON Lines', parquet: 'Parquet', csv: 'CSV' };

export const downloads: View = (_query, signal) => {
  const site = siteHere();
  return [
    heading('Downloads', `Keep what was found${site ? ` on ${site}` : ''}. A large file can take minutes to begin.`),
    loaded(async () => {
      const { byOutcome, queued } = await get<{ byOutcome: object; queued: number }>('/status', {}, signal);
      if (Object.keys(byOutcome).length === 0)
        return card('', empty('Nothing to download yet', 'Files are offered here once the crawl has begun.'));
      const early = 'The crawl has not finished. A file holds what has been found so far.';
      return [queued > 0 && html('p', { class: 'notice warn' }, early), html('div', { class: 'files' }, cards(site))];
    }),
  ];
};

function cards(site: string | undefined): Child {
  const file = (text: string, query: Query): Child => downloadButton(text, '/export', { site, ...query });
  const table = html('select', {}, options(TABLES));
  const format = html('select', {}, options(FORMATS));
  return [
    card(
      'Spreadsheets',
      note('These open in Excel, Numbers or Google Sheets.'),
      file('Every page', { format: 'csv' }),
      file('Every link', { format: 'csv', table: 'links' }),
      file('Everything to mend', { format: 'csv', table: 'issues' }),
    ),
    card(
      'Report',
      note('One page with charts, to send to somebody.'),
      downloadButton('The report', '/report.html', { site }),
    ),
    card(
      'Copies',
      note('Unpack a zip to read it offline: each site has a folder. A web archive opens in ReplayWeb.page.'),
      file('A copy to browse (zip)', { format: 'mirror' }),
      file("Each page's text (zip of Markdown)", { format: 'markdown' }),
      file('A web archive (WACZ)', { format: 'wacz' }),
    ),
    card(
      'For other programs',
      html('div', { class: 'choices' }, field('Table', table), field('Format', format)),
      downloadButton('This table', '/export', () => ({ site, table: table.value, format: format.value, text: true })),
      file(`All tables${site ? ', of all sites' : ''} (zip of Parquet)`, { format: 'tables', site: undefined }),
      file('An index of the archive (CDXJ)', { format: 'cdxj' }),
    ),
  ];
}
