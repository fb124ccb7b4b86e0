// The floor for any Node crawler on undici: download, gunzip and hash a known list of URLs, one
// connection a host. No parsing, no frontier, no storage. Usage: node floor.mjs URL_LIST
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { Client } from 'undici';

const pathsByOrigin = new Map();
for (const line of readFileSync(process.argv[2], 'utf8').trim().split('\n')) {
  const { origin, pathname } = new URL(line);
  if (!pathsByOrigin.has(origin)) pathsByOrigin.set(origin, []);
  pathsByOrigin.get(origin).push(pathname);
}

const download = (client, path) =>
  new Promise((resolve, reject) => {
    const chunks = [];
    let gzipped = false;
    client.dispatch(
      { method: 'GET', path, headers: { 'accept-encoding': 'gzip' } },
      {
        onRequestStart() {},
        onResponseStart(_controller, _status, headers) {
          gzipped = headers['content-encoding'] === 'gzip';
        },
        onResponseData(_controller, chunk) {
          chunks.push(chunk);
        },
        onResponseEnd() {
          resolve({ gzipped, wire: Buffer.concat(chunks) });
        },
        onResponseError(_controller, error) {
          reject(error);
        },
      },
    );
  });

await Promise.all(
  [...pathsByOrigin].map(async ([origin, paths]) => {
    const client = new Client(origin);
    for (const path of paths) {
      const { gzipped, wire } = await download(client, path);
      createHash('sha1')
        .update(gzipped ? gunzipSync(wire) : wire)
        .digest();
    }
    await client.close();
  }),
);
