// Formulas as TeX. A typesetter draws each one twice, for the eye and as MathML, and only the second has its structure.
import { elementsIn } from './siblings.js';
import { attributeOf, type Element, rawText } from './tree.js';

export type Formula = Readonly<{ tex: string; isDisplay: boolean }>;

const TYPESET_NAME = /(?:^|\s)(?:katex|mwe-math-element)(?:\s|$)/;
const SOURCE_NAME = /(?:^|\s)(?:math|arithmatex)(?:\s|$)/;
const DELIMITED = /^(?:\\[([]|\\begin\{|\$)/;
/** TeX in running text. Between `\(` and `\)`, plain words are prose about brackets; between two `$`, prices. */
export const TEX_IN_TEXT =
  /(\\\((?![\s,]*(?:\p{L}{2,40}[\s,]+){0,9}(?:\p{L}{2,40})?\\\))(?:[^\\]|\\[^()]){1,2000}\\\)|\\\[(?=[^\]]{0,200}[=^_\\][^\]])(?:[^\\]|\\[^[\]]){1,2000}\\\]|\$\$(?=[^$]{0,200}[=^_\\])[^$]{1,2000}\$\$|\$(?=[^$]{0,200}(?:\\[a-z]{2}|[_^]\{))(?!\s)[^$]{1,500}(?<!\s)\$)/u;

const ACCENTS = new Map(
  Object.entries({
    '^': 'hat',
    ˆ: 'hat',
    '¯': 'overline',
    '‾': 'overline',
    '―': 'overline',
    '~': 'tilde',
    '˜': 'tilde',
    '→': 'vec',
    '⃗': 'vec',
    '˙': 'dot',
    '¨': 'ddot',
  }),
);
// Invisible operators, such as "times" and "applied to".
const INVISIBLE = /[\u2061-\u2064]/g;
// A formula nests no deeper than this; a page that does has the rest as text.
const MAX_DEPTH = 64;

/** With its delimiters: the page's own where it holds TeX, else `$` or `$$`. `label` is the element's class. */
export function formulaOf(element: Element, label: string): Formula | undefined {
  const name = element.tagName;
  if (name === 'script') {
    const type = attributeOf(element, 'type') ?? '';
    return type.startsWith('math/tex') ? delimited(rawText(element), type.includes('display')) : undefined;
  }
  if (name === 'math' || name === 'mjx-container' || TYPESET_NAME.test(label)) {
    const math = mathIn(element, 3);
    return math && delimited(attributeOf(math, 'alttext') ?? texOf(math, 0), attributeOf(math, 'display') === 'block');
  }
  if (!SOURCE_NAME.test(label) || elementsIn(element).length > 0) return undefined;
  const tex = rawText(element).trim();
  return DELIMITED.test(tex) ? { tex, isDisplay: name === 'div' } : undefined;
}

function delimited(source: string, isDisplay: boolean): Formula {
  const tex = source.trim();
  const mark = isDisplay ? '$$' : '$';
  return { tex: tex && mark + tex + mark, isDisplay };
}

function mathIn(element: Element, levels: number): Element | undefined {
  if (element.tagName === 'math') return element;
  for (const child of levels > 0 ? elementsIn(element) : []) {
    const math = mathIn(child, levels - 1);
    if (math) return math;
  }
  return undefined;
}

const isTexSource = (element: Element): boolean => attributeOf(element, 'encoding') === 'application/x-tex';
const grouped = (tex: string): string => (tex.length === 1 ? tex : `{${tex}}`);

function texOf(element: Element, depth: number): string {
  const name = element.tagName;
  const children = elementsIn(element);
  const source = children.find(isTexSource);
  if (source) return rawText(source);
  if (name.startsWith('annotation') || name === 'mphantom') return '';
  if (children.length === 0 || depth > MAX_DEPTH) return tokenOf(name, rawText(element));
  const parts = children.map((child) => texOf(child, depth + 1));
  const [a = '', b = '', c = ''] = parts;
  const base = children[0]?.tagName === 'mrow' ? grouped(a) : a;
  switch (name) {
    case 'mfrac':
      return /^0(?:\.0+)?[a-z]*$/.test(attributeOf(element, 'linethickness') ?? '')
        ? `{${a} \\atop ${b}}`
        : `\\frac{${a}}{${b}}`;
    case 'msqrt':
      return `\\sqrt{${parts.join('')}}`;
    case 'mroot':
      return `\\sqrt[${b}]{${a}}`;
    case 'mover': {
      const accent = ACCENTS.get(rawText(children[1] ?? element).trim());
      return accent ? `\\${accent}{${a}}` : `${base}^${grouped(b)}`;
    }
    case 'msup':
      return `${base}^${grouped(b)}`;
    case 'msub':
    case 'munder':
      return `${base}_${grouped(b)}`;
    case 'msubsup':
    case 'munderover':
      return `${base}_${grouped(b)}^${grouped(c)}`;
    case 'mfenced':
      return (
        tokenOf('mo', attributeOf(element, 'open') ?? '(') +
        parts.join(',') +
        tokenOf('mo', attributeOf(element, 'close') ?? ')')
      );
    case 'mtable':
      return `\\begin{matrix}${parts.join(' \\\\ ')}\\end{matrix}`;
    case 'mtr':
      return parts.join(' & ');
    default:
      return parts.join('');
  }
}

function tokenOf(name: string, written: string): string {
  const text = written
    .replace(INVISIBLE, '')
    .replace(/[{}%#&$_\\]/g, (char) => (char === '\\' ? '\\backslash ' : `\\${char}`));
  if (name === 'mtext') return text.trim() === '' ? ' ' : `\\text{${text}}`;
  const token = text.trim().replaceAll('−', '-');
  return name === 'mi' && /^[a-z]{2,}$/i.test(token) ? `\\operatorname{${token}}` : token;
}
