// The settings in force, in the form that changes them.
import { get, send } from './api.js';
import { fill, html } from './dom.js';
import { TITLES } from './form-words.js';
import { form } from './forms.js';
import type { Live } from './live.js';
import { loaded } from './loading.js';
import { crawlOrder, type InForce, settingsFields } from './settings-fields.js';
import { type Column, card, heading, note, table, type View } from './widgets.js';
import { label } from './words.js';

const OTHERS: readonly Column<InForce[number]>[] = [
  ['Setting', ({ name }) => label(name)],
  ['Value', ({ value }) => (typeof value === 'boolean' ? (value ? 'On' : 'Off') : [value].flat().join(', ')), 'wide'],
];

export const settings =
  (live: Live): View =>
  (_, signal) => {
    const read = async () => (await get<{ items: InForce }>('/settings', {}, signal)).items;
    const draw = async () => {
      let inForce = await read();
      const fields = html('div', { class: 'whole fields' }, settingsFields(inForce));
      const editor = form('Save', fields, async (values) => {
        const order = crawlOrder(values, inForce);
        if (order.urls.length + Object.keys(order.settings).length === 0) return 'These settings are in force already.';
        await send('POST', '/crawl', order);
        [inForce] = await Promise.all([read(), live.refresh()]);
        const hadFocus = fields.contains(document.activeElement);
        fields.replaceChildren();
        fill(fields, settingsFields(inForce));
        if (hadFocus) editor.querySelector<HTMLElement>('.primary')?.focus();
        return live.status?.state === 'paused'
          ? 'Saved. The crawl stays paused.'
          : 'Saved. The crawl follows these now.';
      });
      const others = inForce.filter(({ name, given }) => given && !Object.hasOwn(TITLES, name));
      const whose = note('Whoever runs this server can change these.');
      return [card('', editor), others.length > 0 && card('Also in force', whose, table(OTHERS, others))];
    };
    const about = 'What is in force for this whole crawl. A change keeps what was fetched, and fetches what it adds.';
    return [heading('Settings', about), loaded(draw)];
  };
