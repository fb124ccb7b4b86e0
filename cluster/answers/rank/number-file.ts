import { closeSync, openSync, readSync, writeSync } from 'node:fs';

type Numbers = Float64Array | Int32Array;

/** A list of numbers of one type, in a file, so that it can be longer than memory. */
export class NumberFile {
  length = 0;
  readonly #file: number;

  constructor(path: string) {
    this.#file = openSync(path, 'w+');
  }

  /** Fills as much of `buffer` as the list has from `start` on, and gives that part. */
  read<Values extends Numbers>(buffer: Values, start: number, end = this.length): Values {
    const values = buffer.subarray(0, end - start) as Values;
    const bytes = readSync(this.#file, values, 0, values.byteLength, start * values.BYTES_PER_ELEMENT);
    if (bytes < values.byteLength) throw new Error('A temporary file of rank was cut short.');
    return values;
  }

  write(values: Numbers, start = this.length): void {
    for (let done = 0; done < values.byteLength; ) {
      done += writeSync(this.#file, values, done, values.byteLength - done, start * values.BYTES_PER_ELEMENT + done);
    }
    this.length = Math.max(this.length, start + values.length);
  }

  close(): void {
    closeSync(this.#file);
  }
}
