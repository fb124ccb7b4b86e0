// The job that reads stored pages again, for what no table holds: the user's own fields and choice of content, and Markdown.
import type { Rereading, RereadJob, RereadQuery, StoredPage } from '../../proto/generated/shoal/v1/tables.js';
import { readFacts } from '../../src/content/dom/facts.js';
import { fieldValue, parseField } from '../../src/content/dom/field.js';
import { pageMarkdown, pageSections } from '../../src/content/dom/page-text.js';
import { chosenContent, compileChoice } from '../../src/content/dom/selector.js';
import { blockText, countWords } from '../../src/content/dom/text.js';
import { isHtml, parsePage } from '../../src/content/dom/tree.js';
import { readable } from '../../src/content/read/readable.js';
import type { Files } from '../../src/ports/files.js';
import { worded } from '../../src/reasons/reason.js';
import { bodyOf } from './bodies.js';

const NOTHING: Rereading = { values: [], sections: [] };

export async function run({ job, pages }: RereadQuery, files: Files): Promise<Rereading[]> {
  const read = rereader(job ?? { select: [], remove: [] });
  const readings: Rereading[] = [];
  for (const page of pages) {
    const copy = await bodyOf(files, { url: page.url, history: page.capture ? [page.capture] : [] });
    readings.push('body' in copy ? await read(page, copy.body) : { ...NOTHING, damage: copy.damage });
  }
  return readings;
}

function rereader(job: RereadJob): (stored: StoredPage, body: Buffer) => Promise<Rereading> {
  const chosen = compileChoice(job.select, job.remove);
  const fields = job.values?.fields.map(parseField) ?? [];
  const hasChoice = job.select.length + job.remove.length > 0;

  return async (stored, decoded) => {
    const { body, page, choice, fault } = await readable(decoded, stored, chosen);
    if (fault) return { ...NOTHING, fault: worded(fault) };
    if (job.markdown) return { ...NOTHING, text: pageMarkdown(body, page, stored.fetchedAtMs, choice, job.markdown) };
    if (job.sections) {
      const { title, sections } = pageSections(body, page, choice, job.sections);
      return { ...NOTHING, title, sections: sections.map((each) => ({ ...each, headings: [...each.headings] })) };
    }
    const tree = isHtml(page) ? parsePage(body, page) : undefined;
    const values = tree ? fields.map((field) => ({ text: fieldValue(tree, page.url, field) })) : [];
    if (!hasChoice) return { ...NOTHING, values };
    const content = tree && chosenContent(tree, choice);
    const text = content ? blockText(content.roots, content.skip) : readFacts(body, page).text;
    return { ...NOTHING, values, words: countWords(text), text: job.values?.withText ? text : undefined };
  };
}
