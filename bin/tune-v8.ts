// V8's defaults suit neither a crawl's memory nor a short command's start.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { createRequire } from 'node:module';

// By then a command has loaded its modules, and its heap is still small.
const STARTED_AFTER_MS = 500;
const BEFORE_CONNECT = 'undici:client:beforeConnect';

/** Both halves of the young generation together. Node 20 stops here, and Node 24 at four times as much. */
const SMALL_YOUNG_BYTES = 32 * 1024 * 1024;
/** A larger young generation spares collections of the old one, which pays only where that is large. */
const OLD_BYTES_PER_YOUNG_BYTE = 3;
const REVIEW_EVERY_MS = 100;

const v8 = (): typeof import('node:v8') => createRequire(import.meta.url)('node:v8');
const setV8Flag = (flag: string): void => v8().setFlagsFromString(flag);

/** Each flag is set as late as it can be: after one, V8 refuses the compiled code that Node has for its own modules. */
export function tuneV8(): void {
  setTimeout(limitHeap, STARTED_AFTER_MS).unref();
  // Optimising undici's parser takes a quarter of a second, which only a long crawl earns back.
  subscribe(BEFORE_CONNECT, function delayOptimising() {
    setV8Flag('--wasm-tiering-budget=1000000000');
    queueMicrotask(() => unsubscribe(BEFORE_CONNECT, delayOptimising));
  });
}

function limitHeap(): void {
  // Left alone, V8 lets the heap grow to four times what is alive before it collects.
  setV8Flag('--heap-growing-percent=50');
  const isChosenByUser = /semi.space/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
  if (!isChosenByUser) limitYoungGeneration();
}

/** Its greatest size is fixed when Node starts, but the factor by which it grows is read each time. */
function limitYoungGeneration(): void {
  const { getHeapSpaceStatistics } = v8();
  let wasFull = false;
  setInterval(() => {
    const spaces = getHeapSpaceStatistics();
    const sizeOf = (name: string): number => spaces.find(({ space_name }) => space_name === name)?.space_size ?? 0;
    const youngBytes = sizeOf('new_space');
    const isFull = youngBytes >= SMALL_YOUNG_BYTES && sizeOf('old_space') < youngBytes * OLD_BYTES_PER_YOUNG_BYTE;
    if (isFull === wasFull) return;
    wasFull = isFull;
    if (isFull) setV8Flag('--semi-space-growth-factor=1');
    else setV8Flag('--semi-space-growth-factor=2');
    // The flags hold for threads too, and one that cannot grow must not start small.
    setV8Flag('--min-semi-space-size=8');
  }, REVIEW_EVERY_MS).unref();
}
