// PDFium, as WebAssembly with a cap on its memory. This build has no script engine, and sees no real file or socket.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { init, type WrappedPdfiumModule } from '@embedpdf/pdfium';

export type Pdfium = WrappedPdfiumModule & Readonly<{ heap(): Buffer }>;

export class OverLimit extends Error {}

type Imports = { env: { emscripten_resize_heap(bytes: number): boolean } };

// Node's types leave WebAssembly to the DOM's.
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object, imports: Imports) => { exports: object };
};

/** A call that needs more than `maxBytes` throws `OverLimit`. After any throw, the instance is of no more use. */
export async function loadPdfium(maxBytes: number): Promise<Pdfium> {
  const wasm = readFileSync(createRequire(import.meta.url).resolve('@embedpdf/pdfium/pdfium.wasm'));
  const overrides = {
    print() {},
    printErr() {},
    instantiateWasm(imports: Imports, receive: (instance: object) => void) {
      // A thread's own limits leave WebAssembly's memory out, and that is where a stream is unpacked.
      const resize = imports.env.emscripten_resize_heap;
      imports.env.emscripten_resize_heap = (bytes) => {
        if (bytes >>> 0 > maxBytes) throw new OverLimit();
        return resize(bytes);
      };
      const instance = new WebAssembly.Instance(new WebAssembly.Module(wasm), imports);
      receive(instance);
      return instance.exports;
    },
  };
  const library = await init(overrides);
  library.PDFiumExt_Init();
  // Growing replaces the memory's buffer, so no view of it is kept.
  const heap = (): Buffer => Buffer.from((library.pdfium as unknown as { HEAPU8: Uint8Array }).HEAPU8.buffer);
  return { ...library, heap };
}
