import type { Status } from '../../proto/generated/shoal/v1/catalog.js';
import { EXIT } from '../terminal/command.js';

export function exitCodeOf({ state, stopReason, seedsFetched }: Status): number {
  if (stopReason === 'interrupted') return EXIT.interrupted;
  if (stopReason === 'min-free' || stopReason === 'login') return EXIT.halted;
  return state === 'finished' && seedsFetched === 0 ? EXIT.faults : EXIT.done;
}
