import type { Output } from '../terminal/output.js';
import { formatCount } from '../terminal/text.js';

/** Shows on a terminal how many pages a long pass has read. */
export function readingProgress(err: Output, doing: string): (pages: number) => void {
  return (pages) => {
    if (pages % 100 === 0) err.liveLine(`${doing}: ${formatCount(pages)} pages`);
  };
}
