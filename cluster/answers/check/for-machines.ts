// The links that a page holds for programs, as SQL over `page_links`. No reader follows or loads them, and many answer
// a plain GET with an error by design, so neither `check` nor the audit judges them.
import { literal } from '../../../shards/tables/duck.js';

// The `rel` of a <link> is an open set, and most of it names endpoints (pingback, EditURI, webmention, openid.server) or
// vocabularies (profile, schema.DC). So this lists the others: those that name a document. The last two are `namedLink`'s.
// biome-ignore format: a list of words
const DOCUMENT_RELS = [
  'next', 'prev', 'previous', 'first', 'last', 'up', 'top', 'start', 'home', 'index', 'contents', 'toc', 'chapter',
  'section', 'subsection', 'appendix', 'glossary', 'help', 'search', 'author', 'me', 'license', 'copyright',
  'privacy-policy', 'terms-of-service', 'amphtml', 'shortlink', 'sitemap', 'prefetch', 'prerender', 'json', 'plugin',
];

// WordPress and others offer each page through these too, and security plugins shut them.
const API_ALTERNATE = '(?i)[/.=]oembed|/wp-json/|[?&]rest_route=';

const PATH_START = '^https?://[^/]+/';

/** Cloudflare adds these on the way. Its script turns /cdn-cgi/l/email-protection, which answers 404, into mailto:. */
export const IS_CDN_OWN = `(regexp_matches(coalesce(target_url, ''), '${PATH_START}cdn-cgi/')
  AND NOT contains(target_url, '/cdn-cgi/image/'))`;

export const IS_FOR_MACHINES = `(${IS_CDN_OWN}
  OR kind = 'link' AND NOT list_has_any(string_split(coalesce(rel, ''), ' '), [${DOCUMENT_RELS.map(literal)}])
  OR kind = 'alternate' AND regexp_matches(href, '${API_ALTERNATE}'))`;

/** What a static host answers by itself, such as resized images and analytics, is in no built folder. */
export const IS_HOSTS_OWN = `regexp_matches(coalesce(target_url, ''), '${PATH_START}(cdn-cgi|_vercel|\\.netlify)/')`;
