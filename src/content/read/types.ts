// Which types have text that people read. Style sheets and scripts have none.
const PDF_TYPES = ['application/pdf', 'application/x-pdf', 'text/pdf', 'text/x-pdf'];
export const PROSE_TYPES = ['text/html', 'application/xhtml+xml', 'text/plain', 'text/markdown', ...PDF_TYPES];

export const isPdf = ({ type }: Readonly<{ type?: string }>): boolean => PDF_TYPES.includes(type ?? '');
