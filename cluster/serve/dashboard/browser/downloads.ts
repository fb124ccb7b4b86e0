// The crawl as files to keep.
import type { Child } from './dom.js';
import { downloadButton } from './loading.js';
import { type Query, siteHere } from './place.js';
import { card, grid, heading, note, type View } from './widgets.js';

export const downloads: View = () => {
  const site = siteHere();
  const file = (text: string, query: Query): Child => downloadButton(text, '/export', { site, ...query });
  const whole = site ? ' It covers every site of the crawl.' : '';
  return [
    heading(
      'Downloads',
      `Keep what was found${site ? ` on ${site}` : ''}. A large download can take minutes to begin.`,
    ),
    grid(
      card(
        'Spreadsheets',
        note('These open in Excel, Numbers or Google Sheets.'),
        file('Every page', { format: 'csv' }),
        file('Every link', { format: 'csv', table: 'links' }),
        file('Everything to mend', { format: 'csv', table: 'issues' }),
      ),
      card(
        'Report',
        note(`One page with charts, to send to somebody.${whole}`),
        downloadButton('The report', '/report.html'),
      ),
      card(
        'Copies',
        note('Unpack a zip to read it without the internet. A web archive opens in ReplayWeb.page.'),
        file('A copy to browse (zip)', { format: 'mirror' }),
        file("Each page's text (zip of Markdown)", { format: 'markdown' }),
        file('A web archive (WACZ)', { format: 'wacz' }),
      ),
      card(
        'For other programs',
        note('The pages with their text, for a database or a script.'),
        file('Pages as JSON Lines', { format: 'jsonl' }),
        file('Pages as Parquet', { format: 'parquet' }),
        file('Text by heading, as JSON Lines', { format: 'jsonl', table: 'sections' }),
        file('All tables of all sites (zip of Parquet)', { format: 'tables', site: undefined }),
      ),
    ),
  ];
};
