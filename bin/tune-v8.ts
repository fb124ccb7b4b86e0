// V8's defaults suit neither a crawl's memory nor a short command's start.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { createRequire } from 'node:module';

// By then a command has loaded its modules, and its heap is still small.
const STARTED_AFTER_MS = 500;
const BEFORE_CONNECT = 'undici:client:beforeConnect';

const MIB = 1024 * 1024;
const SMALL_OLD_BYTES = 64 * MIB;
/** Both halves of the young generation together. Node 24 would take 128 MiB. Node 20 stops at 32, and is left alone. */
const SMALL_YOUNG_BYTES = 16 * MIB;
/** A larger young generation spares collections of the old one, which pays only where that is large. */
const OLD_BYTES_PER_YOUNG_BYTE = 4;
const REVIEW_EVERY_MS = 100;

const v8 = (): typeof import('node:v8') => createRequire(import.meta.url)('node:v8');
const setV8Flag = (flag: string): void => v8().setFlagsFromString(flag);

/** Each flag is set as late as it can be: after one, V8 refuses the compiled code that Node has for its own modules. */
export function tuneV8(): void {
  let review: NodeJS.Timeout | undefined;
  const limitHeap = () => (review ??= setInterval(heapReviewer(), REVIEW_EVERY_MS).unref());
  setTimeout(limitHeap, STARTED_AFTER_MS).unref();
  subscribe(BEFORE_CONNECT, function beforeFirstRequest() {
    limitHeap();
    // Optimising undici's parser takes a quarter of a second, which only a long crawl earns back.
    setV8Flag('--wasm-tiering-budget=1000000000');
    queueMicrotask(() => unsubscribe(BEFORE_CONNECT, beforeFirstRequest));
  });
}

function heapReviewer(): () => void {
  const { getHeapSpaceStatistics } = v8();
  const isYoungLeftAlone =
    process.version.startsWith('v20.') || /semi.space/.test(`${process.execArgv} ${process.env.NODE_OPTIONS}`);
  const limitOld = onChange(limitOldGeneration);
  const limitYoung = onChange(limitYoungGeneration, false);
  return () => {
    const spaces = getHeapSpaceStatistics();
    const sizeOf = (name: string): number => spaces.find(({ space_name }) => space_name === name)?.space_size ?? 0;
    const [youngBytes, oldBytes] = [sizeOf('new_space'), sizeOf('old_space')];
    limitOld(oldBytes < SMALL_OLD_BYTES);
    if (isYoungLeftAlone) return;
    limitYoung(youngBytes >= SMALL_YOUNG_BYTES && oldBytes < youngBytes * OLD_BYTES_PER_YOUNG_BYTE);
  };
}

/** Left alone, V8 lets the old generation grow to four times what is alive. Half is too little room for a small one. */
function limitOldGeneration(isSmall: boolean): void {
  if (isSmall) setV8Flag('--heap-growing-percent=150');
  else setV8Flag('--heap-growing-percent=50');
}

/** Its greatest size is fixed when Node starts, but the factor by which it grows is read each time. */
function limitYoungGeneration(isFull: boolean): void {
  if (isFull) setV8Flag('--semi-space-growth-factor=1');
  else setV8Flag('--semi-space-growth-factor=2');
  // The flags hold for threads too, and one that cannot grow must not start small.
  setV8Flag('--min-semi-space-size=8');
}

function onChange(act: (state: boolean) => void, initial?: boolean): (state: boolean) => void {
  let last = initial;
  return (state) => {
    if (state !== last) act(state);
    last = state;
  };
}
