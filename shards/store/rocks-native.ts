import { createRequire } from 'node:module';

/** Loads a native addon by the name that `nameFor` gives it. On Linux that depends on the C library, which is tried. */
export function loadNative<T>(nameFor: (libc?: 'glibc' | 'musl') => string): T {
  const load = (libc?: 'glibc' | 'musl'): T => createRequire(import.meta.url)(nameFor(libc));
  if (process.platform !== 'linux') return load();
  try {
    return load('glibc');
  } catch (error) {
    try {
      return load('musl');
    } catch {
      throw error;
    }
  }
}
