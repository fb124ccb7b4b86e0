import { createRequire } from 'node:module';
import type { Client } from 'undici';

const require = createRequire(import.meta.url);
let loaded: typeof Client | undefined;

/** Loads the client alone, which takes under a third of the CPU that undici's index does. */
export function undiciClient(): typeof Client {
  loaded ??= require('undici/lib/dispatcher/client.js') as typeof Client;
  return loaded;
}
