import type { RawHeaders } from '../../ports/fetcher.js';

/** Every value of the header `name`, which must be given in lower case. */
export function headerValues(headers: RawHeaders, name: string): string[] {
  const values: string[] = [];
  for (let i = 0; i < headers.length; i += 2) {
    if (isNamed(headers[i] as string, name)) values.push(headers[i + 1] as string);
  }
  return values;
}

export function headerValue(headers: RawHeaders, name: string): string | undefined {
  for (let i = 0; i < headers.length; i += 2) if (isNamed(headers[i] as string, name)) return headers[i + 1];
  return undefined;
}

function isNamed(candidate: string, name: string): boolean {
  return candidate.length === name.length && candidate.toLowerCase() === name;
}

/** By lower-case name. Repeats are joined. */
export function byName(headers: RawHeaders): Record<string, string> {
  const values: Record<string, string> = Object.create(null);
  for (let at = 0; at < headers.length; at += 2) {
    const name = (headers[at] as string).toLowerCase();
    // A cookie's date has a comma of its own.
    const before = name in values ? values[name] + (name === 'set-cookie' ? '\n' : ', ') : '';
    values[name] = before + headers[at + 1];
  }
  return values;
}
