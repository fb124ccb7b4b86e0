import { formatCount } from '../../src/text/display.js';
import type { Output } from '../terminal/output.js';

/** Shows on a terminal how many pages a long pass has read. */
export function readingProgress(err: Output, doing: string): (pages: number) => void {
  return (pages) => {
    if (pages % 100 === 0) err.liveLine(`${doing}: ${formatCount(pages)} pages`);
  };
}
