import { readFileSync } from 'node:fs';

// Node raises its own limit as far as the system lets it. On macOS and Windows that is more than this.
const WHERE_UNKNOWN = 8192;

/** How many files and sockets this process may have open. */
export function maxOpenFiles(): number {
  try {
    return Number(/^Max open files +(\d+)/m.exec(readFileSync('/proc/self/limits', 'latin1'))?.[1] ?? WHERE_UNKNOWN);
  } catch {
    return WHERE_UNKNOWN;
  }
}
