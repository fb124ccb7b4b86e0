// Turns the text of a --plugin file into its hooks.
import { messageOf } from '../base/errors.js';
import { didYouMean } from '../text/nearest.js';
import type { Plugin } from './hooks.js';
import { cannotLoad, HOOKS } from './orders.js';

/** It runs the plugin, so only the plugin's thread may call it. */
export async function importHooks(source: string): Promise<Plugin> {
  const { default: whole, ...named } = await importText(source);
  return checkedHooks({ ...(typeof whole === 'object' ? whole : {}), ...named });
}

export function checkedHooks(hooks: Record<string, unknown>): Plugin {
  const known = HOOKS.join(', ');
  if (Object.keys(hooks).length === 0) throw new Error(`The plugin has no hook. Export one of: ${known}.`);
  for (const [name, hook] of Object.entries(hooks)) {
    if (!HOOKS.some((hookName) => hookName === name)) {
      throw new Error(`The plugin's "${name}" is no hook.${didYouMean(name, HOOKS) || ` Export only: ${known}.`}`);
    }
    if (typeof hook !== 'function' || hook.constructor.name.includes('Generator')) {
      throw new Error(`The plugin's ${name} must be a function that returns its answer, and no generator.`);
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
    const remedy = 'Mend it. It runs as one module without a file, so it can import only what is named in quotes.';
    throw new Error(`${cannotLoad(cause)} ${remedy}`);
  }
}
