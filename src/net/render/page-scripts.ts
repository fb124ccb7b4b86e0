// What shoal runs inside a page. It is text, since it is written against the DOM and must not be touched by the bundler.

const STATE = `window[Symbol.for('shoal')]`;

/** Runs before the page's own scripts, and notes whether any of them could notice a scroll. */
export const PRELUDE = `{
  const state = (${STATE} = { clicked: new WeakSet(), firstEnds: new WeakMap() });
  const { observe } = IntersectionObserver.prototype;
  IntersectionObserver.prototype.observe = function (target) {
    state.observes = true;
    return observe.call(this, target);
  };
  const { addEventListener } = EventTarget.prototype;
  EventTarget.prototype.addEventListener = function (...given) {
    if (given[0] === 'scroll' || given[0] === 'scrollend') state.listens = true;
    return addEventListener.apply(this, given);
  };
}`;

/** `roots` are the document and its open shadow roots, and `all` searches them. */
const inPage = (body: string): string => `(async () => {
  const state = ${STATE};
  const roots = [document];
  for (const root of roots) for (const { shadowRoot } of root.querySelectorAll('*')) if (shadowRoot) roots.push(shadowRoot);
  const all = (selector) => roots.flatMap((root) => [...root.querySelectorAll(selector)]);
  ${body}
})()`;

/** `size` is of the markup, `shown` of the visible text, and `content` is a hash of all text. */
export type Measure = Readonly<{ size: number; elements: number; shown: number; content: number; isLoading: boolean }>;

export const MEASURE = inPage(`
  const tops = [document.documentElement, ...roots.slice(1).flatMap((root) => [...root.children])].filter(Boolean);
  let [size, shown, content] = [0, document.body?.innerText.trim().length ?? 0, 0];
  for (const top of tops) {
    size += top.outerHTML.length;
    if (top !== tops[0] && top.localName !== 'style') shown += top.innerText?.trim().length ?? 0;
    const text = top.textContent;
    for (let at = 0; at < text.length; at++) content = (content * 31 + text.charCodeAt(at)) | 0;
  }
  return { size, elements: all('*').length, shown, content, isLoading: document.readyState === 'loading' };`);

export const matching = (selector: string): string => inPage(`return all(${JSON.stringify(selector)}).length > 0;`);

const buttonsOf = (selector: string): string =>
  `all(${JSON.stringify(selector)}).filter((one) => !one.disabled && one.checkVisibility({ visibilityProperty: true }))`;

export const clickable = (selector: string): string => inPage(`return ${buttonsOf(selector)}.length > 0;`);

export const clicking = (selector: string): string =>
  inPage(`
  const buttons = ${buttonsOf(selector)};
  const button = buttons.find((one) => !state.clicked.has(one)) ?? buttons.at(-1);
  if (!button) return;
  state.clicked.add(button);
  if (button.click) button.click();
  else button.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));`);

/**
 * Scrolls the page and its three tallest panes to their ends, and says whether it did. An observer fires only for what
 * comes into view, so for its sake this backs up first, and goes a screen at a time for the first 100. It backs up by the
 * pane's first height, since the browser keeps a footer in view as items come, and leaves what is watched above it.
 * Each step waits for a frame, which on a busy machine is slow to come: without one, no observer would see that screen.
 */
export const SCROLL = inPage(`
  const elements = all('*');
  if (!state.observes && !state.listens && !window.onscroll && !document.onscroll && !elements.some((one) => one.onscroll))
    return false;
  const overflows = (one) => one.clientHeight > 0 && one.scrollHeight > one.clientHeight;
  const panes = elements.filter((one) => overflows(one) && /auto|scroll/.test(getComputedStyle(one).overflowY));
  panes.sort((a, b) => b.scrollHeight - a.scrollHeight);
  const moving = [...new Set([document.scrollingElement, ...panes.slice(0, 3)])].filter((one) => one && overflows(one));
  const frame = () => new Promise((done) => {
    const giveUp = setTimeout(() => done(state.lacksFrames = true), state.lacksFrames ? 50 : 5000);
    requestAnimationFrame(() => { clearTimeout(giveUp); setTimeout(done); });
  });
  await Promise.all(moving.map(async (pane) => {
    const go = (top) => { pane.scrollTo({ top, behavior: 'instant' }); return frame(); };
    const screen = Math.min(pane.clientHeight, innerHeight);
    const end = pane.scrollHeight - pane.clientHeight;
    if (!state.firstEnds.has(pane)) state.firstEnds.set(pane, end);
    const tail = state.observes ? Math.min(state.firstEnds.get(pane), 100 * screen) : 0;
    let top = Math.max(0, Math.min(pane.scrollTop - screen, end - tail));
    if (pane.scrollTop > 0) await go(top);
    for (let steps = 0; state.observes && steps < 100 && (top += screen) < end; steps++) await go(top);
    await go(end);
  }));
  return moving.length > 0;`);

/** The page as it is shown: a host has its shadow root's children, and a slot gives way to what fills it. */
export const FLATTENED = inPage(`
  if (roots.length === 1) return undefined;
  // In a document without a window, copies load nothing and run nothing.
  const inert = document.implementation.createHTMLDocument('');
  const top = inert.importNode(document.documentElement);
  const work = [[document.documentElement, top]];
  for (const [node, copy] of work) {
    for (const child of (node.shadowRoot ?? node).childNodes) {
      const isInShadow = child.getRootNode() !== document;
      for (const shown of isInShadow && child.assignedNodes ? child.assignedNodes({ flatten: true }) : [child]) {
        // Its rules would apply to the whole page.
        if (isInShadow && shown.localName === 'style') continue;
        work.push([shown, copy.appendChild(inert.importNode(shown, shown.localName === 'template'))]);
      }
    }
  }
  return (document.doctype ? new XMLSerializer().serializeToString(document.doctype) : '') + top.outerHTML;`);

/** Presses the button of the form that has this field. An application may have a button and no form. */
export const submitting = (selector: string): string =>
  inPage(`
  const fields = all(${JSON.stringify(selector)});
  const field = fields.find((one) => one.checkVisibility()) ?? fields[0];
  if (!field) return;
  const follows = (one) => field.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
  const buttons = all('button, input[type=submit], input[type=image]').filter((one) => one.form === field.form);
  const submits = buttons.filter((one) => one.type !== 'button' && one.type !== 'reset');
  const button = submits.find(follows) ?? submits[0] ?? buttons.findLast(follows);
  setTimeout(() => (button ? button.click() : field.form?.requestSubmit()));`);
