// What an answer has lost since it was released. A new field, or a new item of a list, is no loss.

const kindOf = (value: unknown) => (value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value);

/** Under a field that `loose` names, values may differ, but fields and their types may not. */
export function losses(
  released: any,
  present: any,
  loose: readonly string[] = [],
  path = '',
  isLoose = false,
): string[] {
  const lost = [`${path}: was ${JSON.stringify(released)}, and is ${JSON.stringify(present)}`];
  if (isLoose && present !== undefined && (released === null || present === null)) return [];
  if (kindOf(released) !== kindOf(present)) return lost;
  if (Array.isArray(released)) {
    const unmatched = [...present];
    return released.flatMap((item, index) => {
      const where = `${path}[${item?.url ?? index}]`;
      if (unmatched.length === 0) return isLoose ? [] : [`${where} is gone`];
      const each = unmatched.map((other) => losses(item, other, loose, where, isLoose));
      const nearest = each.reduce((best, found, at) => (found.length < each[best]!.length ? at : best), 0);
      if (!isLoose) unmatched.splice(nearest, 1);
      return each[nearest]!;
    });
  }
  if (kindOf(released) === 'object') {
    return Object.keys(released).flatMap((name) =>
      losses(released[name], present[name], loose, `${path}.${name}`, isLoose || loose.includes(name)),
    );
  }
  // A sum may be added up in another order.
  const isNear = typeof released === 'number' && Math.abs(released - present) < 1e-5;
  return isLoose || isNear || released === present ? [] : lost;
}
