// The one instance of the skimmer (../skimmer/skim.ts), which pages and stylesheets share.
import { readFileSync } from 'node:fs';
import { packageFile } from '../../base/package-file.js';

type Places = 'WINDOW' | 'WINDOW_BYTES' | 'ROWS' | 'TARGETS' | 'CSS_WINDOW' | 'CSS_WINDOW_BYTES';
type Flags = 'KNOWN' | 'START_MATTERS' | 'END_MATTERS' | 'SEPARATES_WORDS' | 'UPSETS_ANCHOR';
type Skimmer = Record<Places | Flags, { value: number }> & {
  memory: { buffer: ArrayBuffer };
  setLimits(hrefBytes: number, textBytes: number): void;
  flagTag(start: number, flags: number): void;
  flagLazyAttribute(start: number, length: number): void;
  filled(length: number): void;
  skimHtml(from: number, room: number, isUtf8: boolean): number;
  skimSvg(from: number): number;
  rowCount(): number;
  endOfRows(): number;
  endOfTargets(): number;
  siftCss(length: number): number;
  endOfKeptCss(): number;
};

// Node's types leave WebAssembly to the DOM's.
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object) => { exports: Skimmer };
};

const compiled = new WebAssembly.Module(readFileSync(packageFile('dist/wasm/skimmer.wasm')));

export const skimmer: Skimmer = new WebAssembly.Instance(compiled).exports;
export const memory: Buffer = Buffer.from(skimmer.memory.buffer);
