import { hostNamed } from './page-filter.js';

/** The host or URL pattern that a policy is about, as the catalog keeps it. */
export async function subjectOf(typed: string): Promise<string> {
  const { isUrlPattern } = await import('../../src/web/scope/patterns.js');
  // A glob without a scheme that starts with `*` would be matched against paths.
  if (isUrlPattern(typed)) return /^\*\.[^/]+\//.test(typed) ? `*://${typed}` : typed;
  return typed.startsWith('*.') ? `*.${hostNamed(typed.slice(2))}` : hostNamed(typed);
}
