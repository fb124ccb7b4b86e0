// PDFs that were passed by, since few people expect a crawl to leave them out.
import { EVERY_PAGE } from '../../cluster/client/documents.js';
import { isPdf } from '../../src/content/read/types.js';
import { counted } from '../../src/text/display.js';
import { TEXT_FAMILIES } from '../../src/web/http/family.js';
import type { Advice, Ending } from './ending.js';
import { isScannable } from './limits.js';

// Past this many records, the count is given as "at least".
const MAX_COUNTED = 2000;

export async function pdfAdvice({ status, settings, records, suggest }: Ending): Promise<Advice[]> {
  const unwanted = status.byOutcome.UNWANTED_TYPE ?? 0;
  if (unwanted === 0 || settings.types.includes('pdf')) return [];
  // The flag replaces the list, so it must name again what was chosen before.
  const hasAllText = TEXT_FAMILIES.every((family) => settings.types.includes(family));
  const kept = settings.types.filter((family) => !hasAllText || !TEXT_FAMILIES.some((text) => text === family));
  const command = suggest(`crawl --types ${['pdf', ...kept].join(',')}`);
  if (!isScannable(status)) {
    return [{ text: `--types left out ${counted(unwanted, 'file')}. To get any PDFs among them:`, command }];
  }
  let [seen, pdfs] = [0, 0];
  for await (const page of records.pages({ ...EVERY_PAGE, outcomes: ['UNWANTED_TYPE'] })) {
    if (isPdf(page)) pdfs++;
    if (++seen === MAX_COUNTED) break;
  }
  if (pdfs === 0) return [];
  const lead = `${seen < unwanted ? 'At least ' : ''}${counted(pdfs, 'PDF was', 'PDFs were')} not downloaded.`;
  return [{ text: `${lead} To have PDFs and their text in searches and exports:`, command }];
}
