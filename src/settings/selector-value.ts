// A setting that is a CSS selector for the browser.
export const parseSelector = (text: string): string => text;
