// Node drops all the certificates that it trusts once it is given others, so they are gathered again here.
import { readFileSync } from 'node:fs';
import tls from 'node:tls';
import { orUndefined } from '../../base/errors.js';

/** From Node 22.15. It also knows of --use-system-ca. */
const { getCACertificates } = tls as { getCACertificates?(type: 'default'): string[] };

export function authoritiesWith(pem: string): string[] {
  return [...new Set([...tls.rootCertificates, ...(getCACertificates?.('default') ?? extraCertificates()), pem])];
}

function extraCertificates(): string[] {
  const path = process.env.NODE_EXTRA_CA_CERTS;
  // If the file cannot be read, Node has warned of it at the start.
  const pem = path && orUndefined(() => readFileSync(path, 'latin1'));
  return pem ? [pem] : [];
}
