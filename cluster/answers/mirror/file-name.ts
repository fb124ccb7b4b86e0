// The name that a URL would like in a mirror. Invariant: each part is legal on Linux, macOS and Windows, and is neither
// hidden nor `..`. Two URLs may like one name; `places.ts` settles that.
import { familyOf } from '../../../src/content/body/type-family.js';
import { DEVICE, decoded, hashSuffix } from '../export/file-name.js';

// Windows allows 260 characters a path unless told otherwise. These leave about 50 for the mirror's own folder.
const MAX_NAME_BYTES = 80;
const MAX_FOLDERS_CHARS = 90;

/** From disk, a browser knows a file's type by its ending alone. The first of each is added where none is there. */
const ENDINGS: Readonly<Record<string, string>> = {
  'text/html': 'html htm',
  'application/xhtml+xml': 'xhtml xht',
  css: 'css',
  javascript: 'js mjs',
  json: 'json webmanifest map geojson jsonld jsonl ipynb',
  xml: 'xml xsl xslt xsd rss atom rdf',
  csv: 'csv tsv',
  pdf: 'pdf',
  'image/svg+xml': 'svg',
  'image/jpeg': 'jpg jpeg',
  'image/x-icon': 'ico cur',
  'image/vnd.microsoft.icon': 'ico cur',
  'audio/mpeg': 'mp3',
  'audio/mp4': 'm4a',
  'text/vtt': 'vtt',
  'application/zip': 'zip jar epub whl docx xlsx pptx odt ods odp apk',
};
const NAMED_AS_ENDING = /^(?:image|audio|video|font)\/(png|gif|webp|avif|bmp|mp4|webm|wav|flac|woff2?|ttf|otf)$/;
const OPENS_AS_PAGE = /^(?:s?html?|xht(?:ml)?|mht(?:ml)?|svg)$/;

export type Name = Readonly<{
  folders: readonly string[];
  stem: string;
  /** With its dot, or empty. */
  ending: string;
  /** It is spelled as in the URL. */
  isExact: boolean;
}>;

/** `/guide/` is `guide/index.html`, `/guide` is `guide.html`, and `/list.php?page=2` is `list.php@page=2.html`. */
export function nameOf(url: string, type: string): Name {
  const { hostname, port, pathname, search, hash } = new URL(url);
  const segments = pathname.split('/').slice(1).map(decoded);
  const last = segments.pop() as string;
  const [, own = ''] = /.\.([a-z\d]{1,12})$/is.exec(last) ?? [];
  const added = endingToAdd(own.toLowerCase(), type);
  const base = added || !own ? last : last.slice(0, -own.length - 1);
  const variant = (search + hash).replace(/^\?|#\/?/g, '@');
  const stem = safe((base || 'index') + decoded(variant));
  const ending = added || own ? `.${added ?? own}` : '';
  const folders = shortened([port ? `${hostname}_${port}` : hostname, ...segments].map(safe));
  return { folders, stem, ending, isExact: stem + ending === last };
}

/** The same for two paths that some file system takes for one. */
export const folded = (path: string): string => path.normalize('NFKD').toLowerCase().toUpperCase().normalize('NFKD');

function endingToAdd(own: string, type: string): string | undefined {
  const family = familyOf(type);
  const endings = (ENDINGS[type] ?? NAMED_AS_ENDING.exec(type)?.[1] ?? ENDINGS[family])?.split(' ');
  if (endings) return endings.includes(own) ? undefined : endings[0];
  if (family === 'text') return own === '' || OPENS_AS_PAGE.test(own) ? 'txt' : undefined;
  return OPENS_AS_PAGE.test(own) ? 'bin' : undefined;
}

function safe(text: string): string {
  // Windows gives long names aliases such as `PROGRA~1`.
  const plain = text.normalize('NFC').replace(/[^\p{L}\p{M}\p{N} ._+,=@&()~-]|~(?=\d)/gu, '_');
  const { read } = new TextEncoder().encodeInto(plain, new Uint8Array(MAX_NAME_BYTES));
  const name = plain.slice(0, read).replace(/^[. ]|[. ]$/g, '_');
  return name === '' || DEVICE.test(name) ? `_${name}` : name;
}

/** The folders past the limit become one. */
function shortened(folders: readonly string[]): readonly string[] {
  let chars = 0;
  const over = folders.findIndex((folder) => {
    chars += folder.length + 1;
    return chars > MAX_FOLDERS_CHARS;
  });
  return over < 0 ? folders : [...folders.slice(0, over), `_${hashSuffix(folders.slice(over).join('/'))}`];
}
