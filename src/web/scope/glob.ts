/**
 * Compiles a glob in which `*` is any run of characters and all else is literal. Taking the earliest match of each
 * literal leaves the most room for the rest, so nothing is ever tried twice.
 */
export function compileGlob(glob: string): (text: string) => boolean {
  const [first = '', ...middle] = glob.split('*');
  const last = middle.pop();
  if (last === undefined) return (text) => text === first;
  return (text) => {
    if (!text.startsWith(first) || !text.endsWith(last)) return false;
    let position = first.length;
    for (const literal of middle) {
      const found = text.indexOf(literal, position);
      if (found < 0) return false;
      position = found + literal.length;
    }
    return position <= text.length - last.length;
  };
}
