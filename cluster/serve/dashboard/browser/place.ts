// The address says all of where the user is: `#/crawls/ID/VIEW?QUERY`, or `#/VIEW?QUERY` in the directory's own crawl.
export type Query = Readonly<Record<string, string | number | boolean | undefined>>;
export type Place = Readonly<{ crawl?: string; view: string; query: URLSearchParams }>;

/** The view that lists the crawls, and so is in none. */
export const HOME = 'crawls';

export function here(): Place {
  const [, crawl, view = '', query] = /^#?\/?(?:crawls\/([\w-]+)\/?)?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { crawl, view, query: new URLSearchParams(query) };
}

/** What comes before a path of that crawl, in the address and in the API alike. */
export const prefixOf = (crawl: string | undefined): string => (crawl === undefined ? '' : `/crawls/${crawl}`);

/** The site that the views are narrowed to. */
export const siteHere = (): string | undefined => here().query.get('site') ?? undefined;

/** Another view of this crawl and site. */
export const route = (view: string, query?: Query): string =>
  withQuery(`#${prefixOf(here().crawl)}/${view}`, { site: siteHere(), ...query });

/** This view, with some of its parameters changed. */
export const routeWith = (changes: Query): string =>
  route(here().view, { ...Object.fromEntries(here().query), ...changes });

export function withQuery(path: string, query: Query = {}): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== '');
  const text = new URLSearchParams(given.map(([name, value]) => [name, String(value)])).toString();
  return text === '' ? path : `${path}?${text}`;
}
