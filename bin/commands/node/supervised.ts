import type { Call } from '../../terminal/command.js';
import { abortOnInterrupt } from '../../terminal/interrupt.js';

/** A node that `cluster up` has started has a channel to the supervisor, and stops when that closes. */
export const isSupervised = ({ env }: Call): boolean => env.SHOAL_SUPERVISED === '1' && process.send !== undefined;

/** `http` is where this process serves /metrics. */
export function tellSupervisor(call: Call, http: string): void {
  if (isSupervised(call)) process.send?.({ http }, () => {});
}

export function stopSignal(call: Call): AbortSignal {
  const orphaned = new AbortController();
  if (isSupervised(call)) process.on('disconnect', () => orphaned.abort());
  if (isSupervised(call) && !process.connected) orphaned.abort();
  return AbortSignal.any([abortOnInterrupt(call.err), orphaned.signal]);
}
