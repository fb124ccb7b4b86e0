// What hosts and shards in trouble have in common.
import { type Child, html } from './dom.js';
import { button, failure } from './widgets.js';

/** A button in a part that is redrawn each second. So its failure goes above the view, where it stays. */
export function remedy(text: string, name: string, act: () => Promise<unknown>): Child {
  const press = () => {
    document.querySelector('.refused')?.remove();
    act().catch((error) => {
      const notice = html('div', { class: 'refused' }, failure(error));
      document.querySelector('main header')?.after(notice);
      notice.scrollIntoView({ block: 'center' });
    });
  };
  return button(text, press, name);
}

/** `fill` redraws whatever holds a button, and a press that spans a redraw is lost. */
export const isPressed = (part: Element): boolean => part.querySelector(':active') !== null;

export function timeSpan(ms: number): string {
  const minutes = Math.floor(ms / 60_000);
  if (minutes < 2) return `${Math.floor(ms / 1000)} s`;
  if (minutes < 120) return `${minutes} min`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / (24 * 60))} days`;
}
