// How a bucket is reached, from the variables that AWS's own tools read. They stay in this process.
import { ShoalError } from '../../base/errors.js';

export type Access = Readonly<{
  /** An object's URL is this and its name. */
  baseUrl: string;
  region: string;
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string;
}>;

export const refused = (message: string): ShoalError => new ShoalError('ARCHIVE_REFUSED', 'input', message);

export function accessTo(archive: string, env: NodeJS.ProcessEnv): Access {
  const read = (name: string): string | undefined => {
    const value = env[name]?.trim() || undefined;
    if (value && /[^ -~]/.test(value)) throw refused(`${name} must be one line of ASCII. Check where it comes from.`);
    return value;
  };
  const accessKeyId = read('AWS_ACCESS_KEY_ID');
  const secretAccessKey = read('AWS_SECRET_ACCESS_KEY');
  if (!accessKeyId || !secretAccessKey) {
    throw refused(`There are no credentials for ${archive}. Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.`);
  }
  const region = read('AWS_REGION') ?? read('AWS_DEFAULT_REGION') ?? 'us-east-1';
  if (!/^[\w-]+$/.test(region)) throw refused('AWS_REGION is not the name of a region. Write it like eu-west-1.');
  const [bucket = '', ...folders] = archive.slice('s3://'.length).split('/');
  const root = bucketUrl(bucket, region, read('AWS_ENDPOINT_URL_S3') ?? read('AWS_ENDPOINT_URL'));
  const baseUrl = `${[root, ...folders.map(encodeURIComponent)].join('/')}/`;
  return { baseUrl, region, accessKeyId, secretAccessKey, sessionToken: read('AWS_SESSION_TOKEN') };
}

function bucketUrl(bucket: string, region: string, endpoint: string | undefined): string {
  if (endpoint === undefined) {
    const host = `s3.${region}.amazonaws.com${region.startsWith('cn-') ? '.cn' : ''}`;
    // AWS's wildcard certificate does not cover a name with dots in it.
    return bucket.includes('.') ? `https://${host}/${bucket}` : `https://${bucket}.${host}`;
  }
  if (!/^https?:\/\//i.test(endpoint) || !URL.canParse(endpoint)) {
    throw refused('AWS_ENDPOINT_URL is not an http or https URL. Write it like https://store.example.com:9000.');
  }
  const { origin, pathname } = new URL(endpoint);
  return `${origin}${pathname.replace(/\/+$/, '')}/${bucket}`;
}
