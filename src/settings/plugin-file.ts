// Turns the text of a --plugin file into its hooks. Whoever takes the file checks it this way, and so does each shard.
import { messageOf } from '../errors.js';
import { didYouMean } from '../text/nearest.js';
import { badSetting } from './refusal.js';

const HOOKS = ['admit', 'priority', 'extract'] as const;
// A module that awaits for ever would hang the command without a word.
const MAX_LOAD_MS = 10_000;

type Hooks = Readonly<Partial<Record<(typeof HOOKS)[number], (input: never) => unknown>>>;

/** Runs the module, once a process for each text. */
export async function importHooks(source: string): Promise<Hooks> {
  const { default: whole, ...named } = await importText(source);
  const hooks: Record<string, unknown> = { ...(typeof whole === 'object' ? whole : {}), ...named };
  const known = HOOKS.join(', ');
  if (Object.keys(hooks).length === 0) throw badSetting(`The plugin has no hook. Export one of: ${known}.`);
  for (const [name, hook] of Object.entries(hooks)) {
    if (!HOOKS.some((hookName) => hookName === name)) {
      throw badSetting(`The plugin's "${name}" is no hook.${didYouMean(name, HOOKS) || ` Export only: ${known}.`}`);
    }
    if (typeof hook !== 'function' || hook.constructor.name !== 'Function') {
      throw badSetting(`The plugin's ${name} must be a plain function. It cannot be async.`);
    }
  }
  return hooks;
}

async function importText(source: string): Promise<Record<string, unknown>> {
  const url = `data:text/javascript;base64,${Buffer.from(source).toString('base64')}`;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error(`It was still loading after ${MAX_LOAD_MS / 1000}s`)), MAX_LOAD_MS);
  });
  try {
    return await Promise.race([import(url), late]);
  } catch (error) {
    const cause = messageOf(error).replaceAll(url, 'the plugin').slice(0, 300).replace(/\.$/, '');
    throw badSetting(
      `The plugin cannot be loaded: ${cause}. Give one JavaScript ES module that imports only node: modules; bundle any others into it.`,
    );
  } finally {
    clearTimeout(timer);
  }
}
