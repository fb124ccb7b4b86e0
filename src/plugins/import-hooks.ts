// Turns the text of a --plugin file into its hooks. It runs the plugin, so only the plugin's thread may call it.
import { messageOf } from '../base/errors.js';
import { didYouMean } from '../text/nearest.js';
import type { Plugin } from './hooks.js';
import { cannotLoad, HOOKS } from './orders.js';

export async function importHooks(source: string): Promise<Plugin> {
  const { default: whole, ...named } = await importText(source);
  const hooks: Record<string, unknown> = { ...(typeof whole === 'object' ? whole : {}), ...named };
  const known = HOOKS.join(', ');
  if (Object.keys(hooks).length === 0) throw new Error(`The plugin has no hook. Export one of: ${known}.`);
  for (const [name, hook] of Object.entries(hooks)) {
    if (!HOOKS.some((hookName) => hookName === name)) {
      throw new Error(`The plugin's "${name}" is no hook.${didYouMean(name, HOOKS) || ` Export only: ${known}.`}`);
    }
    if (typeof hook !== 'function' || hook.constructor.name !== 'Function') {
      throw new Error(`The plugin's ${name} must be a plain function. It cannot be async.`);
    }
  }
  return hooks;
}

async function importText(source: string): Promise<Record<string, unknown>> {
  const url = `data:text/javascript;base64,${Buffer.from(source).toString('base64')}`;
  try {
    return await import(url);
  } catch (error) {
    const cause = messageOf(error).replaceAll(url, 'the plugin').slice(0, 300).replace(/\.$/, '');
    const remedy = 'Give one JavaScript ES module that imports only node: modules; bundle any others into it.';
    throw new Error(`${cannotLoad(cause)} ${remedy}`);
  }
}
