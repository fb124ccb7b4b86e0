// A stored page as text or as a Markdown document.
import { bylineOf } from './byline.js';
import { factsOf, readFacts, titleOf } from './facts.js';
import { type MarkdownOptions, type Section, sectionsOf, writeMarkdown } from './markdown.js';
import { codeBlock } from './markdown-syntax.js';
import { readBlocks } from './read-blocks.js';
import { type Choice, chosenContent, findAll } from './selector.js';
import { blockText } from './text.js';
import { absolute, attributeOf, isHtml, parsePage, type Source, type Tree } from './tree.js';

// JSON leaves these as they are, but YAML refuses them or reads them as line breaks.
const NOT_YAML = /[\u007f-\u009f\u2028\u2029\ufffe\uffff]/g;

export function baseOf(tree: Tree, url: string): string {
  const [base] = findAll(
    (element) => element.tagName === 'base' && attributeOf(element, 'href') !== undefined,
    [tree],
    1,
  );
  return (base && absolute(attributeOf(base, 'href') ?? '', url)) ?? url;
}

/** `undefined` where the choice leaves nothing of the page. */
export function pageText(body: Buffer, page: Source, choice: Choice): string | undefined {
  if (!isHtml(page)) return choice.select ? undefined : readFacts(body, page).text;
  const { roots, skip } = chosenContent(parsePage(body, page), choice);
  return roots.length === 0 ? undefined : blockText(roots, skip);
}

/** With front matter. `undefined` where the choice leaves nothing of the page. */
export function pageMarkdown(
  body: Buffer,
  page: Source,
  fetchedAtMs: number,
  choice: Choice,
  options: MarkdownOptions = {},
): string | undefined {
  const fetchedAt = new Date(fetchedAtMs).toISOString();
  if (!isHtml(page)) {
    const text = pageText(body, page, choice);
    if (text === undefined) return undefined;
    return document({ url: page.url, fetchedAt }, page.type === 'text/markdown' ? text.trimEnd() : codeBlock(text));
  }
  const tree = parsePage(body, page);
  const content = chosenContent(tree, choice);
  if (content.roots.length === 0) return undefined;
  const blocks = readBlocks(content.roots, content.skip);
  const { title, description, lang, canonical } = factsOf(tree, page.url, content, blocks);
  const matter = { url: page.url, title, description, lang, canonical, ...bylineOf(tree), fetchedAt };
  return document(matter, writeMarkdown(blocks, baseOf(tree, page.url), options));
}

/** A page that is no HTML is one section. There are none where the choice leaves nothing of the page. */
export function pageSections(
  body: Buffer,
  page: Source,
  choice: Choice,
  options: MarkdownOptions = {},
): { title: string; sections: Section[] } {
  if (!isHtml(page)) {
    const text = pageText(body, page, choice);
    return { title: '', sections: text ? [{ fragment: '', headings: [], markdown: text.trimEnd() }] : [] };
  }
  const tree = parsePage(body, page);
  return { title: titleOf(tree), sections: sectionsOf(chosenContent(tree, choice), baseOf(tree, page.url), options) };
}

function document(matter: Readonly<Record<string, string | undefined>>, markdown: string): string {
  const lines = Object.entries(matter).flatMap(([key, value = '']) =>
    value === '' ? [] : `${key}: ${JSON.stringify(value.replace(NOT_YAML, ' '))}\n`,
  );
  return `---\n${lines.join('')}---\n\n${markdown}\n`;
}
