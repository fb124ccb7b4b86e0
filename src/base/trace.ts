// Shows an error that nobody expected. The source map is read only then: Node's own support would read it at each start.
import { readFileSync } from 'node:fs';
import { SourceMap } from 'node:module';
import { inspect } from 'node:util';
import { packageFile } from './package-file.js';

const BUNDLE_FRAME = /dist\/bundle\/shoal\.js:(\d+):(\d+)/g;

/** The error with its stack and causes, where each frame of the bundle names its source file and line. */
export function traceOf(error: unknown): string {
  const text = inspect(error);
  try {
    let map: SourceMap | undefined;
    return text.replace(BUNDLE_FRAME, (frame, line, column) => {
      map ??= new SourceMap(JSON.parse(readFileSync(packageFile('dist/bundle/shoal.js.map'), 'utf8')));
      const entry = map.findEntry(Number(line) - 1, Number(column) - 1);
      return 'originalSource' in entry ? `${entry.originalSource}:${entry.originalLine + 1}` : frame;
    });
  } catch {
    return text; // The error may be that no more files can be opened.
  }
}
