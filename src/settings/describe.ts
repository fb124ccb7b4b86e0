// The settings as a user would type them, for `shoal config`. Secrets and the content of files stay out.
import { defaultAddressRate } from './address-rate.js';
import { KINDS, type Shown } from './kinds.js';
import { mergeGiven, PROJECT_URL, resolveSettings } from './resolve.js';
import type { Given, Settings } from './settings.js';
import { NO_LIMIT, SETTINGS, type Setting } from './table.js';

export type Described = { name: string; value: Shown; given: boolean };

export function describeSettings(given: Given): Described[] {
  const said = mergeGiven({}, given);
  const settings = resolveSettings(said);
  const defaults: Given = { contact: PROJECT_URL, 'address-rate': defaultAddressRate(said) };
  return SETTINGS.map((setting) => {
    const field = fieldOf(setting);
    const value =
      field in settings ? settings[field as keyof Settings] : (said[setting.name] ?? defaults[setting.name]);
    return { name: setting.name, value: show(setting, value), given: setting.name in said };
  });
}

/** A field of `Settings` is its flag in camel case, with its unit. Where there is none, what was said is shown. */
function fieldOf({ name, kind }: Setting): string {
  const field = name.replace(/-(.)/g, (_, letter: string) => letter.toUpperCase());
  if (kind === 'duration') return `${field}Ms`;
  return kind === 'size' && !field.endsWith('Bytes') ? `${field}Bytes` : field;
}

function show(setting: Setting, value: unknown): Shown {
  if (value === undefined || value === NO_LIMIT) return setting.repeatable ? [] : null;
  return KINDS[setting.kind].show(value as never);
}
