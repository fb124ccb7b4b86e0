// Holds the order of the folders: a file imports only from its own layer and from those before it, types included.
// `npm run lint` runs this. It takes another root as its argument.
import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';

/** The lowest first. A file is in the longest entry that its path starts with. */
const LAYERS = `
  proto/
  src/reasons/ src/ports/ src/base/ src/text/
  src/web/url/ src/web/http/ src/web/scope/ src/web/robots/ src/web/sitemap/
  src/content/skimmer/ src/content/links/ src/content/css/ src/content/html/ src/content/body/ src/content/dom/
  src/content/pdf/ src/content/read/
  src/warc/ src/net/fetch/ src/net/s3/ src/net/render/ src/plugins/ src/seeds/ src/settings/ src/rpc/

  shards/model/ shards/store/ shards/policy/ shards/offers/ shards/frontier/ shards/learning/ shards/visit/
  shards/login/ shards/hosts/ shards/render/ shards/archive/ shards/membership/ shards/reader/ shards/tables/ shards/search/
  shards/ports.ts shards/folder.ts shards/repair/ shards/service.ts shards/shard.ts shards/open-shard.ts

  cluster/catalog/ cluster/directory/ cluster/client/ cluster/tables/
  cluster/run/log.ts cluster/run/prober/ cluster/run/nats/ cluster/run/embedded/ cluster/run/nodes/ cluster/run/launcher/
  cluster/import/ cluster/repair/
  cluster/answers/rank/ cluster/answers/backlinks/ cluster/answers/search/ cluster/answers/duplicates/
  cluster/answers/changes/ cluster/answers/check/ cluster/answers/report/ cluster/answers/sql/ cluster/answers/lists/
  cluster/answers/export/ cluster/answers/mirror/ cluster/answers/sample/
  cluster/library/ cluster/serve/dashboard/ cluster/serve/api/ cluster/index.ts

  bin/terminal/ bin/print/ bin/options/ bin/summary/ bin/commands/ bin/
`.match(/\S+/g) as string[];

const IMPORT = /\b(?:from|import|require)\s*\(?\s*['"](\.\.?\/[^'"]+)['"]/g;

function layerOf(path: string): string | undefined {
  return LAYERS.filter((layer) => path.startsWith(layer)).sort((a, b) => b.length - a.length)[0];
}

function* faultsOf(file: string): Generator<string> {
  const own = layerOf(file);
  if (own === undefined) return yield `${file} is in no layer. Add its folder to LAYERS in scripts/layers.ts.`;
  for (const [, specifier = ''] of readFileSync(file, 'utf8').matchAll(IMPORT)) {
    const target = posix.join(posix.dirname(file), specifier).replace(/\.js$/, '.ts');
    const theirs = layerOf(target);
    if (theirs !== undefined && LAYERS.indexOf(theirs) <= LAYERS.indexOf(own)) continue;
    yield `${file} imports ${target}, which lies above ${own}. Move what it needs down, or pass it in.`;
  }
}

process.chdir(process.argv[2] ?? '.');
const faults = ['src', 'shards', 'cluster', 'bin']
  .flatMap((top) => readdirSync(top, { recursive: true }).map((path) => `${top}/${path}`.replaceAll('\\', '/')))
  .filter((path) => path.endsWith('.ts'))
  .flatMap((file) => [...faultsOf(file)]);
for (const fault of faults) console.error(fault);
process.exitCode = faults.length > 0 ? 1 : 0;
