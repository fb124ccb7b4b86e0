import type { resolveSettings } from './resolve.js';

/** A crawl's settings with every default filled in. A file's content stands here, never its path. */
export type Settings = Readonly<ReturnType<typeof resolveSettings>>;

/**
 * What the user has said, checked, by flag name without the dashes; plain JSON. The directory remembers this and
 * not `Settings`, so that a default which depends on another setting follows it.
 */
export type Given = Readonly<Record<string, unknown>>;
