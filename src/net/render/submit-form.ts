// Fills in a login form and submits it, as its user would.
import type { Locator } from 'playwright-core';
import type { Form } from '../../ports/renderer.js';
import { matching, submitting } from './page-scripts.js';
import type { View } from './view.js';

const FILL = { timeout: 5000, force: true };
// A login often shows a message for a moment before it moves on.
const QUIET_MS = 2000;

const selectorOf = (name: string): string => `:is(input, select, textarea)[name=${JSON.stringify(name)}]`;

/** Gives a sentence where it could not be done. None has a field's value. */
export async function submitForm(view: View, { fields, loggedIn }: Form): Promise<string | undefined> {
  const { page, traffic } = view;
  const isLoggedIn = () => view.run<boolean>(matching(loggedIn));
  traffic.mayLeave = true;
  await view.rest();
  const names = Object.keys(fields);
  if (names.length === 0) return 'There is no field to fill in.';
  // A site that still knows the user shows no form.
  if (!(await view.run(matching(names.map(selectorOf).join()))) && (await isLoggedIn())) return undefined;

  for (const [name, value] of Object.entries(fields)) {
    if (!(await view.expect(selectorOf(name)))) return `It has no field named "${name}".`;
    const named = page.locator(selectorOf(name));
    const visible = named.filter({ visible: true });
    const found = (await visible.count()) > 0 ? visible : named;
    const type = await found.first().evaluate((field) => `${field.type}`);
    if (type === 'password' && value !== '') traffic.secrets.add(value);
    // Playwright's own message may quote the value.
    const isFilled = await fill(found, type, value).then(
      () => true,
      () => false,
    );
    if (!isFilled) return `Its field "${name}" did not take the value.`;
  }
  await view.run(submitting(selectorOf(names.at(-1) as string)));
  view.acted();
  await view.rest(
    () => QUIET_MS,
    async () => traffic.open === 0 && (await isLoggedIn()),
  );
  return traffic.hasWithheld ? 'Its form would put the password in a URL, which shoal would archive.' : undefined;
}

async function fill(found: Locator, type: string, value: string): Promise<unknown> {
  const first = found.first();
  if (type.startsWith('select')) return first.selectOption(value, FILL);
  if (type === 'checkbox') return first.setChecked(!/^(?:|0|false|no|off)$/i.test(value), FILL);
  if (type === 'radio') return found.and(found.page().locator(`[value=${JSON.stringify(value)}]`)).check(FILL);
  if (type === 'hidden' || type === 'submit')
    return first.evaluate((field, text) => field.setAttribute('value', text), value);
  return first.fill(value, FILL);
}
