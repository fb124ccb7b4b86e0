const W3C_DATE = /^(\d{4}(?:-\d\d){0,2})(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;
const MAIL_DATE = /^(?:[a-z]+, ?)?(\d\d? [a-z]{3,9} \d{2,4})(?: (\d\d?:\d\d(?::\d\d)?)(?: ([a-z]+|[+-]\d{4}))?)?$/i;
const MAX_DATE_LENGTH = 64;

/** A W3C or RFC 822 date. One without a zone is taken as UTC, so that every shard reads it alike. */
export function parseDate(text: string): number | undefined {
  if (text.length > MAX_DATE_LENGTH) return undefined;
  const w3c = W3C_DATE.exec(text);
  const [, day, time = '00:00', zone = 'Z'] = w3c ?? MAIL_DATE.exec(text) ?? [];
  if (day === undefined) return undefined;
  const ms = Date.parse(w3c ? `${day}T${time}${zone}` : `${day} ${time} ${zone}`);
  return Number.isNaN(ms) ? undefined : ms;
}
