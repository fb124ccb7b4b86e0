// The tables as a data set, and what the user is told of it.
import { publishToBucket, publishToFolder } from '../../../cluster/answers/export/data-set.js';
import type { Plan } from '../../../cluster/answers/export/plan.js';
import type { Client } from '../../../cluster/client/client.js';
import { S3Bucket } from '../../../src/net/s3/bucket.js';
import { counted } from '../../../src/text/display.js';
import type { Call } from '../../terminal/command.js';

export async function exportDataSet(call: Call, client: Client, plan: Plan): Promise<void> {
  const out = plan.path as string;
  const manifest = out.startsWith('s3://')
    ? await publishToBucket(client, new S3Bucket(out, call.env, '--out'), plan)
    : await publishToFolder(client, out, plan);
  const counts = ['page', 'link', 'issue'].map((noun) => counted(manifest.tables[`${noun}s`]?.rows ?? 0, noun));
  call.err.note(`Wrote ${counts[0]}, ${counts[1]} and ${counts[2]} under ${out}. Start from its manifest.json.`);
  if (call.json) await call.out.json({ out, ...manifest });
}
