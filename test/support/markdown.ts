import type { Content } from '../../src/content/dom/main-content.js';
import { type MarkdownOptions, writeMarkdown } from '../../src/content/dom/markdown.js';
import { readBlocks } from '../../src/content/dom/read-blocks.js';

export const markdownOf = ({ roots, skip }: Content, base: string, options?: MarkdownOptions): string =>
  writeMarkdown(readBlocks(roots, skip), base, options);
