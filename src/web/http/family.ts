/** The kinds of content that `--types` chooses between. */
export const TEXT_FAMILIES = ['html', 'css', 'javascript', 'json', 'xml', 'csv', 'text'] as const;
export const FAMILIES = [...TEXT_FAMILIES, 'image', 'audio', 'video', 'pdf', 'font', 'archive', 'other'] as const;
export type Family = (typeof FAMILIES)[number];
