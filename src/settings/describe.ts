// The settings as a user would type them, for `shoal config`. Secrets and the content of files stay out.

import { exactDuration, exactSize, formatSize } from '../base/units.js';
import { FAMILIES } from '../web/http/family.js';
import { defaultAddressRate } from './address-rate.js';
import { namesInList } from './block-list.js';
import { splitHeader } from './request-values.js';
import { mergeGiven, PROJECT_URL, resolveSettings } from './resolve.js';
import type { Given, Settings } from './settings.js';
import { NO_LIMIT, SETTINGS, type Setting } from './table.js';

type Shown = string | number | boolean | null | readonly string[];
export type Described = { name: string; value: Shown; given: boolean };

const HIDDEN = '(hidden)';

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
  // No default, so a new kind does not compile until someone has decided whether it is secret.
  switch (setting.kind) {
    case 'duration':
      return exactDuration(value as number);
    case 'size':
      return exactSize(value as number);
    case 'family':
      return (value as string[]).length === FAMILIES.length ? ['all'] : (value as string[]);
    case 'header':
      return (value as string[]).map((line) => `${splitHeader(line)[0]}: ${HIDDEN}`);
    case 'login':
      return HIDDEN;
    case 'proxy': // The user name goes too: many proxies take their token there.
      return (value as string).replace(/\/\/.*@/, `//${HIDDEN}@`);
    case 'cookies': {
      const count = (value as unknown[]).length;
      return count === 0 ? null : `(${count} hidden)`;
    }
    case 'hosts':
      return `(${namesInList(value as string)} hosts from a file)`;
    case 'filter':
    case 'plugin':
    case 'robots':
    case 'certificates':
      return `(${formatSize(Buffer.byteLength(value as string))} from a file)`;
    case 'switch':
    case 'count':
    case 'choice':
    case 'pattern':
    case 'parameter':
    case 'cidr':
    case 'agent':
    case 'contact':
    case 'url':
    case 'bucket':
    case 'dns':
      return value as Shown;
  }
}
