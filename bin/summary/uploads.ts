import { formatSize } from '../../src/base/units.js';
import { counted } from '../../src/text/display.js';
import type { Advice, Ending } from './ending.js';

export function uploadAdvice({ status: { uploads }, settings, suggest }: Ending): Advice[] {
  if (!uploads) return [];
  if (uploads.files === 0) return [{ text: uploads.fault ?? `Every WARC file is in ${settings.archive}.` }];
  const owed = `Still to be uploaded: ${counted(uploads.files, 'WARC file')} (${formatSize(uploads.bytes)}).`;
  return [{ text: [owed, uploads.fault, 'To try again:'].filter(Boolean).join(' '), command: suggest('crawl') }];
}
