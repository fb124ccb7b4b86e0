// What a site puts around every page: menus, banners, footers. These rules hold for any kind of page.
// Invariant: no guess from a name drops an element that holds most of the page's prose.
import type { Skip } from './text.js';
import { attributeOf, type Element } from './tree.js';
import { isHidden, isUnseen } from './unseen.js';
import { sizeOf, type Weight, type Weights } from './weights.js';

const FURNITURE_TAGS = new Set(['nav', 'dialog', 'search']);
const FURNITURE_ROLES = new Set(['navigation', 'banner', 'contentinfo', 'search', 'menu', 'menubar', 'dialog']);
const FRAME_TAGS = new Set(['header', 'footer', 'aside', 'form']);
const CONTAINERS = new Set(['div', 'section', 'article', 'main', 'ul', 'ol', 'table', 'td', 'p', 'center', 'body']);
const FURNITURE_NAME =
  /(?:^|[\s_-])(?:(?:top|main|sub|site|side|doc|search)?nav(?:bar|igation|header|footer)?|(?:top|main|site|search)[_-]?menu|breadcrumbs?|pagination|pager|cookie-?(?:banner|notice|consent)|share-buttons|skip-link|noprint)(?:$|[\s_-])/i;
// A restaurant has a menu too, and a book has sidebars: these names count only with links.
const LINKS_NAME = /(?:^|[\s_-])(?:(?:sub|side|doc|nav)?menu(?:bar)?|sidebar)(?:$|[\s_-])/i;
const SIDEBAR_NAME = /sidebar/i;
const FRAME_NAME =
  /(?:^|\s)(?:(?:site|page)[_-]?)?(?:header|footer|masthead|tagline|banner|related|copyright)(?:$|\s)/i;
// Buttons that work the page rather than say something.
const CONTROL_NAME = /toggle|close|dismiss|menu|search|share|back-?to-?top|md-top/i;
// A site's name and motto, or its copyright line, may stand between a menu and the edge of the page.
const MAX_EDGE_PROSE = 60;
const MAX_CONTROL_LABEL = 24;

/** `main` is the element that the page marks as its content, if any. */
export function furnitureOf(weights: Weights, main: Element | undefined): Skip {
  const whole = main ? weights.of(main) : weights.total;
  return (element) => {
    const weight = weights.of(element);
    if (!main && CONTAINERS.has(element.tagName) && isBareMenu(weight, whole)) return true;
    if (!looksLikeFurniture(element, weight, main !== undefined)) return false;
    if (weight.h1s > 0 && (main || isTitleBlock(element, weight))) return false;
    return weight.prose <= whole.prose / 2 && sizeOf(weight) <= sizeOf(whole) * 0.9;
  };
}

function looksLikeFurniture(element: Element, weight: Weight, isInMain: boolean): boolean {
  const name = element.tagName;
  if (FURNITURE_TAGS.has(name)) return true;
  if (!isInMain && FRAME_TAGS.has(name) && !isInArticle(element) && !isOffer(element, weight)) return true;
  if (element.attrs.length === 0) return false;
  if (isUnseen(element) || FURNITURE_ROLES.has(attributeOf(element, 'role') ?? '')) return true;
  const classes = attributeOf(element, 'class') ?? '';
  if (name === 'button') return CONTROL_NAME.test(classes) && !isQuestion(element, weight);
  if (name === 'img') return !isInMain && classes.includes('logo');
  if (name === 'a') return classes.includes('skip-');
  if (!CONTAINERS.has(name) && name !== 'aside') return false;
  const label = `${classes} ${ownId(element)}`;
  if (FURNITURE_NAME.test(label) || (!isInMain && FRAME_NAME.test(label))) return true;
  if (!LINKS_NAME.test(label)) return false;
  return weight.linked * 2 >= weight.prose || (!isInMain && SIDEBAR_NAME.test(label) && weight.exhibits === 0);
}

/** A section's id is made from its heading, which may well be about menus. */
export function ownId(element: Element): string {
  const id = attributeOf(element, 'id');
  if (id === undefined || element.tagName === 'section' || isHeading(element.tagName)) return '';
  return element.childNodes.slice(0, 3).some(({ nodeName }) => isHeading(nodeName)) ? '' : id;
}

/** A menu that nothing names as one: a block of links at the top or the foot of a page that is mostly prose. */
function isBareMenu({ prose, linked, links, h1s, subheadings, proseBefore }: Weight, total: Weight): boolean {
  if (h1s + subheadings > 0 || links < 3 || linked <= 4 * prose) return false;
  if (total.prose < 2 * linked + 2 * MAX_EDGE_PROSE) return false;
  return Math.min(proseBefore, total.prose - proseBefore - prose) <= MAX_EDGE_PROSE;
}

/** A site's banner links home and to its sections. A document's own head has little but its title. */
function isTitleBlock(element: Element, { prose, linked }: Weight): boolean {
  return linked <= prose && element.tagName !== 'nav' && !isHidden(element);
}

/** A form with one button and no links, inside an item of a list: how a shop sells. */
function isOffer({ tagName, parentNode }: Element, { links }: Weight): boolean {
  return tagName === 'form' && links === 0 && parentNode?.nodeName === 'li';
}

export const isHeading = (name: string): boolean => /^h[1-6]$/.test(name);

/** The button that opens a part of an accordion. */
function isQuestion({ parentNode }: Element, { subheadings, prose }: Weight): boolean {
  return subheadings > 0 || prose > MAX_CONTROL_LABEL || isHeading(parentNode?.nodeName ?? '');
}

function isInArticle({ parentNode }: Element): boolean {
  return parentNode?.nodeName === 'article' || parentNode?.nodeName === 'section';
}
