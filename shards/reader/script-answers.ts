// Finds what rendered pages' scripts fetched. No row of the store points to it, so the WARC files are read through.
import type { ScriptAnswer, ScriptAnswerBatch } from '../../proto/generated/shoal/v1/reader.js';
import type { Files } from '../../src/ports/files.js';
import { splitMessage } from '../../src/warc/http-message.js';
import { postQueryOf } from '../../src/warc/post-query.js';
import type { WarcRecord } from '../../src/warc/reader.js';
import { PURPOSE_FIELD } from '../../src/warc/records.js';
import { isHole, recordsAndHoles } from '../../src/warc/salvage.js';
import { headerValue } from '../../src/web/http/headers.js';
import type { Meta } from '../model/meta.js';
import { ACCEPT } from '../visit/exchange.js';
import { committedSpans } from './committed-spans.js';
import { headOf, isRequestOf } from './records.js';

// A batch is sent at either limit, even if it is empty, so that a client never takes a long file for silence.
const BATCH_RECORDS = 500;
const BATCH_BYTES = 32 * 1024 * 1024;

export async function* listScriptAnswers(files: Files, meta: Meta | undefined): AsyncIterable<ScriptAnswerBatch> {
  const answers: ScriptAnswer[] = [];
  let [records, bytes] = [0, 0];
  for (const span of await committedSpans(files, meta)) {
    let response: WarcRecord | undefined;
    for await (const found of recordsAndHoles(files, span)) {
      if (isHole(found)) continue;
      const answer = response && isRequestOf(response, found) && scriptAnswerOf(response, found, span.file);
      if (answer) answers.push(answer);
      response = found.type === 'response' ? found : undefined;
      bytes += found.block.length;
      if (++records < BATCH_RECORDS && bytes < BATCH_BYTES) continue;
      yield { answers: answers.splice(0) };
      [records, bytes] = [0, 0];
    }
  }
  yield { answers };
}

function scriptAnswerOf(response: WarcRecord, request: WarcRecord, file: string): ScriptAnswer | undefined {
  const { startLine, headers, body } = splitMessage(request.block);
  const purpose = response.header(PURPOSE_FIELD);
  // Files of format 1 name no purpose. There a script's request is known by an Accept that is not the crawler's own.
  const isScripts = purpose ? purpose === 'script' : (headerValue(headers, 'accept') ?? ACCEPT) !== ACCEPT;
  const capture = isScripts ? headOf(response, file).capture : undefined;
  // A 304 would hide the answer that has the data.
  if (!capture || capture.status === 304) return undefined;
  const isPost = startLine.startsWith('POST ');
  return { capture, postQuery: isPost ? postQueryOf(body, headerValue(headers, 'content-type')) : undefined };
}
