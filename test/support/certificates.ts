// Certificates made for each test run with the openssl command, so that the repository holds no private key.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** PEM text. It can be spread into the options of a TLS server. */
export type Identity = { key: string; cert: string };

/** Self-signed unless `issuer` is given. A negative `days` makes it expired. */
type CertificateOptions = { issuer?: Identity; days?: number; rsa?: boolean };

export function makeAuthority(name: string, options: CertificateOptions = {}): Identity {
  return issue(name, 'basicConstraints=critical,CA:TRUE', options);
}

/** `hosts` are names, wildcards or IP addresses. */
export function makeCertificate(hosts: string[], options: CertificateOptions = {}): Identity {
  const names = hosts.map((host) => `${isIP(host) ? 'IP' : 'DNS'}:${host}`);
  return issue('test server', `subjectAltName=${names.join(',')}`, options);
}

function issue(subject: string, extension: string, { issuer, days = 2, rsa = false }: CertificateOptions): Identity {
  const dir = mkdtempSync(join(tmpdir(), 'shoal-certificate-'));
  const openssl = (words: string, ...more: string[]) =>
    execFileSync('openssl', [...words.split(' '), ...more], { cwd: dir, stdio: 'pipe', encoding: 'utf8' });
  try {
    writeFileSync(join(dir, 'extensions'), `${extension}\n`);
    if (issuer) writeFileSync(join(dir, 'issuer'), issuer.key + issuer.cert);
    const algorithm = rsa ? 'rsa:2048' : 'ec -pkeyopt ec_paramgen_curve:P-256';
    openssl(`req -new -nodes -newkey ${algorithm} -keyout key -out request -subj`, `/CN=${subject}`);
    const signer = issuer ? '-CA issuer -CAkey issuer -CAcreateserial' : '-signkey key';
    const cert = openssl(`x509 -req -in request -sha256 -days ${days} -extfile extensions ${signer}`);
    return { key: readFileSync(join(dir, 'key'), 'utf8'), cert };
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
