// Figures and codes as people read them. A missing figure is a dash.
type Figure = number | null | undefined;
type Tone = 'good' | 'warn' | 'bad' | 'plain';

const NONE = '–';
const SIZE_UNITS = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];

export function count(amount: Figure): string {
  return amount == null ? NONE : amount.toLocaleString('en', { maximumFractionDigits: amount < 10 ? 1 : 0 });
}

export function size(bytes: Figure): string {
  if (bytes == null) return NONE;
  const step = Math.floor(Math.log10(Math.max(1, bytes)) / 3);
  return `${count(bytes / 1000 ** step)} ${SIZE_UNITS[step]}`;
}

export function duration(ms: Figure): string {
  if (ms == null) return NONE;
  return ms < 1000 ? `${count(ms)} ms` : `${count(ms / 1000)} s`;
}

export function moment(time: string | null): string {
  return time ? new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'medium' }) : NONE;
}

export const sum = (amounts: readonly number[]): number => amounts.reduce((total, amount) => total + amount, 0);

/** `HTTP_ERROR` is "HTTP error", and `given-up` is "Given up". */
export function label(code: string): string {
  const words = code.toLowerCase().replace(/[_-]/g, ' ');
  return words.replace(/\b(http|dns|tls)\b|^./g, (part) => part.toUpperCase());
}

const codes = (text: string): string[] => text.split(' ');
const FAILED = codes('TOO_MANY_REDIRECTS TOO_LARGE TIMEOUT DNS_FAILED CONNECT_FAILED TLS_FAILED BAD_RESPONSE CRASHED');

export const ERROR_OUTCOMES = ['HTTP_ERROR', 'ROBOTS_UNREACHABLE', ...FAILED];
/** The filter of Pages that gives them. */
export const ERRORS = { outcome: ERROR_OUTCOMES.join() };

export const OUTCOMES: Readonly<Record<string, string[]>> = {
  Answered: codes('FETCHED REDIRECTED HTTP_ERROR'),
  Failed: FAILED,
  'Not asked for': codes(
    'QUEUED ROBOTS_DISALLOWED ROBOTS_UNREACHABLE OUT_OF_SCOPE BLOCKED PRIVATE_ADDRESS TRAP OVER_LIMIT NOFOLLOW',
  ),
  'Not kept': codes('UNWANTED_TYPE FILTERED'),
};

const GOOD = codes('FETCHED running finished up ready done added crawl');
const WARN = codes(
  'paused stopped draining silent slowed parked changed moved unverified missing-fragment soft-404 read warning',
);
const BAD = [...FAILED, ...codes('HTTP_ERROR lost given-up gone broken block offline error')];

export function toneOf(code: string): Tone {
  if (GOOD.includes(code) || /^2\d\d$/.test(code)) return 'good';
  if (BAD.includes(code) || /^[45]\d\d$/.test(code)) return 'bad';
  return WARN.includes(code) ? 'warn' : 'plain';
}
