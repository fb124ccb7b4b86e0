// The job that reads stored pages again, for what no table holds: the user's own fields and choice of content, and Markdown.
import type { Rereading, RereadJob, RereadQuery, StoredPage } from '../../proto/generated/shoal/v1/tables.js';
import { readFacts } from '../../src/content/dom/facts.js';
import { pageMarkdown, pageSections } from '../../src/content/dom/page-text.js';
import { compilePicker } from '../../src/content/dom/picker.js';
import { chosenContent, compileChoice } from '../../src/content/dom/selector.js';
import { blockText, countWords } from '../../src/content/dom/text.js';
import { isHtml, parsePage } from '../../src/content/dom/tree.js';
import { readable } from '../../src/content/read/readable.js';
import { PROSE_TYPES } from '../../src/content/read/types.js';
import type { Files } from '../../src/ports/files.js';
import { worded } from '../../src/reasons/reason.js';
import { bodyOf } from './bodies.js';
import { headersFor, pick } from './pick.js';

const NOTHING: Rereading = { values: [], sections: [] };

export async function run({ job, pages }: RereadQuery, files: Files): Promise<Rereading[]> {
  const read = rereader(job ?? { select: [], remove: [] }, files);
  const readings: Rereading[] = [];
  for (const page of pages) {
    const copy = await bodyOf(files, { url: page.url, history: page.capture ? [page.capture] : [] });
    readings.push('body' in copy ? await read(page, copy) : { ...NOTHING, damage: copy.damage });
  }
  return readings;
}

type Copy = Readonly<{ body: Buffer; headers: readonly string[] }>;

function rereader(job: RereadJob, files: Files): (stored: StoredPage, copy: Copy) => Promise<Rereading> {
  const chosen = compileChoice(job.select, job.remove);
  const picker = compilePicker(job.rows?.each, (job.rows ?? job.values)?.fields ?? []);
  const hasChoice = job.select.length + job.remove.length > 0;

  return async (stored, copy) => {
    if (job.rows) {
      const tree = picker.each?.kind !== 'json' && isHtml(stored) ? parsePage(copy.body, stored) : undefined;
      const headers = await headersFor(picker, files, stored, copy.headers);
      const { rows, fault } = pick(picker, stored, copy.body, { tree, headers });
      return { ...NOTHING, rows: JSON.stringify(rows), fault };
    }
    const { body, page, choice, fault } = await readable(copy.body, stored, chosen);
    if (fault) return { ...NOTHING, fault: worded(fault) };
    if (job.markdown) return { ...NOTHING, text: pageMarkdown(body, page, stored.fetchedAtMs, choice, job.markdown) };
    if (job.sections) {
      const { title, sections } = pageSections(body, page, choice, job.sections);
      return { ...NOTHING, title, sections: sections.map((each) => ({ ...each, headings: [...each.headings] })) };
    }
    const tree = isHtml(page) ? parsePage(body, page) : undefined;
    const picked = pick(picker, stored, body, { tree });
    const values = (picked.rows[0] ?? []).map((value) =>
      typeof value === 'string' ? { text: value } : { json: value === null ? undefined : JSON.stringify(value) },
    );
    const reading = { ...NOTHING, values, fault: picked.fault };
    if (!hasChoice || !PROSE_TYPES.includes(stored.type ?? '')) return reading;
    const content = tree && chosenContent(tree, choice);
    const text = content ? blockText(content.roots, content.skip) : readFacts(body, page).text;
    return { ...reading, words: countWords(text), text: job.values?.withText ? text : undefined };
  };
}
