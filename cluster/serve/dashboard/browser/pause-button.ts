import { actionButton } from './advice.js';
import type { Status } from './answers.js';
import { send } from './api.js';
import { type State, stateOf } from './crawl-state.js';
import { prefixOf } from './place.js';

const ALIVE: readonly State[] = ['starting', 'waiting', 'running'];
/** A crawl that stopped at a limit would stop again at once. */
const RESUMABLE: readonly State[] = ['paused', 'stopped'];

/** Pause or Resume. It does what it says at the moment of the press. */
export function pauseButton(
  crawl: () => string | undefined,
  refresh: () => Promise<void>,
  onFault: (error: unknown) => void,
) {
  let path = '/pause';
  const element = actionButton('Pause', () => send('POST', prefixOf(crawl()) + path).then(refresh), onFault);
  function update(status: Status | undefined): void {
    const state = status ? stateOf(status) : 'unknown';
    const isAlive = ALIVE.includes(state);
    element.hidden = !isAlive && !RESUMABLE.includes(state);
    path = isAlive ? '/pause' : '/resume';
    const text = isAlive ? 'Pause' : 'Resume';
    if (element.textContent !== text) element.textContent = text;
  }
  return { element, update };
}
