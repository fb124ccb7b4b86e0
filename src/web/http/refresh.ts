// HTML's "shared declarative refresh steps", for `<meta http-equiv=refresh>` and the Refresh header alike.

export type Refresh = Readonly<{ delaySeconds: number; href?: string }>;

// Whole seconds, a fraction that is ignored, then one separator with any white space around it.
const DELAY = /^[\t\n\f\r ]*(?=[\d.])(\d*)(?:\.[\d.]*)?(?=$|[;,\t\n\f\r ])[\t\n\f\r ]*[;,]?[\t\n\f\r ]*/;
const URL_LABEL = /^url[\t\n\f\r ]*=[\t\n\f\r ]*/i;

/** Gives undefined for a value that a browser ignores. */
export function parseRefresh(value: string): Refresh | undefined {
  const delay = DELAY.exec(value);
  if (!delay) return undefined;
  // Enough digits make Infinity, which JSON cannot hold.
  const delaySeconds = Math.min(Number(delay[1]), Number.MAX_SAFE_INTEGER);
  const target = value.slice(delay[0].length);
  if (target === '') return { delaySeconds };
  return { delaySeconds, href: unquote(target.replace(URL_LABEL, '')) };
}

function unquote(target: string): string {
  const quote = target[0];
  if (quote !== '"' && quote !== "'") return target;
  const close = target.indexOf(quote, 1);
  return target.slice(1, close < 0 ? undefined : close);
}
