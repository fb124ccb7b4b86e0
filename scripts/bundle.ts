// Bundles the command into dist/bundle, for bin/shoal.ts to load: its source and source map, V8's compiled code for
// it, and the licences of the packages in it. A module still runs only when it is first imported. Nothing is minified,
// so a stack trace has the source's names.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { build, type Plugin } from 'esbuild';
import { compiledName } from '../bin/compiled-name.js';
import { packageFile } from '../src/base/package-file.js';
import { IS_TESTED_NODE } from '../src/base/tested-node.js';

// What every crawl loads. Other packages stay in node_modules, since each byte here is read at every start.
const HOT = /^(undici\/lib|entities|fastest-levenshtein|robots-parser|tldts)(\/|$)/;

const manifestOf = (folder: string) => JSON.parse(readFileSync(packageFile(`${folder}/package.json`), 'utf8'));

/** The bundle loads what is outside it with `require`, which before Node 20.19 cannot load an ES module. */
function isEsmOnly(specifier: string): boolean {
  const { type, exports = {} } = manifestOf(`node_modules/${/^(@[^/]+\/)?[^/]+/.exec(specifier)?.[0]}`);
  return type === 'module' && !JSON.stringify(exports).includes('"require"');
}

const choosePackages: Plugin = {
  name: 'choose-packages',
  setup({ onResolve }) {
    onResolve({ filter: /^[@a-z]/ }, ({ path, importer, kind }) => {
      if (kind === 'entry-point' || isBuiltin(path) || importer.startsWith(packageFile('node_modules'))) return;
      return HOT.test(path) || isEsmOnly(path) ? undefined : { external: true };
    });
  },
};

const trimUndici: Plugin = {
  name: 'trim-undici',
  setup({ onResolve, onLoad }) {
    // Half of the client by size, and only for a request with a form as its body.
    onResolve({ filter: /\/web\/fetch\/body\.js$/ }, () => ({ path: 'undici/lib/web/fetch/body.js', external: true }));
    // Its HTTP/2 half loads node:http2 and node:tls, and shoal speaks HTTP/2 without it. So that waits for a call.
    onLoad({ filter: /undici.lib.dispatcher.client\.js$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(
        "= require('./client-h2.js')",
        "= (...args) => require('./client-h2.js')(...args)",
      ),
    }));
  },
};

// esbuild follows only a plain `require`. And code that V8 has compiled beforehand cannot `import()` by itself.
const plainLoading: Plugin = {
  name: 'plain-loading',
  setup({ onLoad }) {
    onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      loader: 'ts',
      contents: readFileSync(path, 'utf8')
        .replace('const require = createRequire(import.meta.url);', '')
        .replaceAll('createRequire(import.meta.url)', 'require')
        .replace(/(?<=[([]|= |await |return )import\((?!')/g, 'importModule('),
    }));
  },
};

function compiled(source: string): Buffer {
  // V8 would otherwise leave each function until its first call. The flags must be the usual ones again for the save.
  setFlagsFromString('--no-lazy');
  // Stack traces take the name from the compiled code, whatever name it is loaded under.
  const script = new Script(source, { filename: 'dist/bundle/shoal.js' });
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

function licences(inputs: readonly string[]): string {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version } = manifestOf(folder);
    const file = readdirSync(packageFile(folder)).find((entry) => /^licen[cs]e/i.test(entry));
    if (!file) throw new Error(`${name} has no licence file, so it cannot be bundled. Load it from node_modules.`);
    return `== ${name} ${version} ==\n\n${readFileSync(packageFile(`${folder}/${file}`), 'utf8').trim()}\n`;
  });
  return ['shoal.js and its compiled form hold code from these packages.\n', ...notices].join('\n');
}

function save(name: string, content: string | Buffer): void {
  const path = packageFile(`dist/bundle/${name}`);
  writeFileSync(`${path}.new`, content);
  renameSync(`${path}.new`, path);
}

const { outputFiles, metafile } = await build({
  absWorkingDir: packageFile('.'),
  entryPoints: ['bin/program.ts'],
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  banner: { js: "(function (require, importModule, bundleUrl) { 'use strict'; const module = {};" },
  footer: { js: 'return module.exports; })' },
  define: { 'import.meta.url': 'bundleUrl' },
  supported: { 'dynamic-import': false },
  logOverride: { 'unsupported-dynamic-import': 'error', 'empty-import-meta': 'error' },
  plugins: [choosePackages, trimUndici, plainLoading],
  // Nothing is written there. The map names each source from this file's folder.
  outfile: 'shoal.js',
  sourcemap: 'external',
  sourcesContent: false,
  metafile: true,
  write: false,
});
const output = (ending: string): string => outputFiles.find(({ path }) => path.endsWith(ending))?.text ?? '';
const source = output('.js');

mkdirSync(packageFile('dist/bundle'), { recursive: true });
// V8 takes compiled code for any source of the same length, so the old must never lie beside the new. What other Nodes
// have compiled from this very source stays.
const saved = packageFile('dist/bundle/shoal.js');
if (!existsSync(saved) || readFileSync(saved, 'utf8') !== source) {
  for (const name of readdirSync(packageFile('dist/bundle'))) {
    if (name.endsWith('.v8')) rmSync(packageFile(`dist/bundle/${name}`));
  }
}
save('shoal.js', source);
save('shoal.js.map', output('.map'));
if (IS_TESTED_NODE) save(compiledName(), compiled(source));
save('LICENSES.txt', licences(Object.keys(metafile.inputs)));
