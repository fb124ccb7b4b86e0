// What one visit found, before it is weighed against the URL's record.
import type { FoundLinks } from './found-links.js';
import type { Result } from './record.js';

export type Observation = Omit<Result, 'stamp' | 'atMs' | 'attempts' | 'file'>;

export type Conclusion = Readonly<{
  observation: Observation;
  links?: FoundLinks;
  /** Asking again later could end otherwise. */
  mayPass: boolean;
  /** It only points to another URL, so it is not counted as a page. */
  isSignpost?: boolean;
}>;
