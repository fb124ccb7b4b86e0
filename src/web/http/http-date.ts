// The three forms of RFC 9110 §5.6.7. They are checked first because Date.parse finds a date in nearly anything.
const ZONED_DATE = /^[a-z]+, \d\d?[ -][a-z]{3}[ -]\d{2,4} \d\d:\d\d:\d\d (GMT|UTC|[+-]\d{4})$/i;
const ASCTIME_DATE = /^[a-z]{3} [a-z]{3} +\d\d? \d\d:\d\d:\d\d \d{4}$/i;

export function parseHttpDate(value = ''): number | undefined {
  const text = value.trim();
  const zoned = ASCTIME_DATE.test(text) ? `${text} GMT` : ZONED_DATE.exec(text)?.[0];
  const atMs = Date.parse(zoned ?? '');
  return Number.isNaN(atMs) ? undefined : atMs;
}
