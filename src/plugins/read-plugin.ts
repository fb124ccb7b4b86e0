// From the path of a --plugin file to the one module that is stored, and sent to every shard.
import { basename, dirname } from 'node:path';
import type { BuildFailure, Message } from 'esbuild';
import { messageOf } from '../base/errors.js';
import { badSetting } from '../base/refusal.js';
import { formatSize } from '../base/units.js';
import { readTextFile } from '../text/text-file.js';
import { cannotLoad } from './orders.js';
import { PluginThread } from './thread.js';

const TYPESCRIPT = /\.[cm]?ts$/i;
// A match in a comment or a string costs only a bundling that was not needed.
const NEEDS_BUNDLING = /\b(?:from|import)\s*\(?\s*['"`](?!node:)|\brequire\s*\(|\bmodule\.exports\b|\bexports\./;
// CommonJS packages load Node's own modules with `require`, which an ES module lacks.
const REQUIRE = "const require = (await import('node:module')).createRequire(process.execPath);";

/** It loads the plugin once, to check it. Throws a refusal. */
export async function readPlugin(path: string, label: string, maxBytes: number): Promise<string> {
  const text = await readTextFile(path, label, maxBytes);
  const source = TYPESCRIPT.test(path) || NEEDS_BUNDLING.test(text) ? await bundled(text, path) : text;
  const bytes = Buffer.byteLength(source);
  if (bytes > maxBytes) {
    const sizes = `${formatSize(bytes)} with what it imports, and may be ${formatSize(maxBytes)}`;
    throw badSetting(`The plugin is ${sizes}. Import less, or give its hooks to the library's crawl() as functions.`);
  }
  (await PluginThread.start(source)).abandon();
  return source;
}

async function bundled(contents: string, path: string): Promise<string> {
  const { build } = await import('esbuild');
  const folder = dirname(path);
  try {
    const { outputFiles } = await build({
      stdin: { contents, sourcefile: basename(path), resolveDir: folder, loader: TYPESCRIPT.test(path) ? 'ts' : 'js' },
      // The text must not depend on where the command runs, or the same plugin would count as a changed one.
      absWorkingDir: folder,
      bundle: true,
      platform: 'node',
      format: 'esm',
      target: 'node20',
      banner: { js: REQUIRE },
      minifyWhitespace: true,
      logLevel: 'silent',
      write: false,
    });
    return outputFiles[0]?.text ?? '';
  } catch (error) {
    const [first] = (error as Partial<BuildFailure>).errors ?? [];
    throw badSetting(first ? explained(first) : cannotLoad(messageOf(error)));
  }
}

function explained({ text, location }: Message): string {
  const place = location ? `${location.file}, line ${location.line}: ` : '';
  return `${cannotLoad(place + text.slice(0, 300))} ${remedyFor(text)}`;
}

function remedyFor(error: string): string {
  if (error.includes('.node"'))
    return "A native add-on cannot be bundled. Give the hooks to the library's crawl() as functions.";
  if (error.startsWith('Could not resolve'))
    return "Correct the name, or install the package with npm in the plugin's folder.";
  return 'Mend it.';
}
