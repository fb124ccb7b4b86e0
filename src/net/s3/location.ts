// Where in an object store a crawl's files go: `s3://bucket/prefix`.
import { badSetting } from '../../base/refusal.js';

// A key has at most 1,024 bytes, and a file's name must fit after the prefix.
const MAX_PREFIX_BYTES = 900;

/** The one spelling of a location. A refusal never quotes the text, in case a secret was typed into it. */
export function parseArchive(text: string): string {
  const [, bucket, path = ''] = /^s3:\/\/([^/]*)(.*)$/is.exec(text.trim()) ?? [];
  if (bucket === undefined) throw badSetting('Write it like s3://bucket/prefix. AWS_ENDPOINT_URL names the server.');
  if (/[@:]/.test(bucket)) {
    throw badSetting(
      'Give only the bucket and prefix. Set AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_ENDPOINT_URL for the rest.',
    );
  }
  if (!/^[a-z\d][a-z\d.-]{1,61}[a-z\d]$/.test(bucket)) {
    throw badSetting("A bucket's name has 3 to 63 lower-case letters, digits, dots and hyphens.");
  }
  const folders = path.split('/').filter((folder) => folder !== '');
  if (folders.some((folder) => /^\.\.?$|[\p{Cc}\p{Cs}]/u.test(folder)) || Buffer.byteLength(path) > MAX_PREFIX_BYTES) {
    throw badSetting(`A prefix has at most ${MAX_PREFIX_BYTES} bytes, no control character, and no . or .. folder.`);
  }
  return `s3://${[bucket, ...folders].join('/')}`;
}
