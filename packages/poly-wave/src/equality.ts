type Container = Readonly<Record<string, unknown>>;

/** Pairs are remembered only in a comparison this long, which is how one of values that contain themselves ends. */
const UNREMEMBERED_PAIRS_MAX = 10_000;

function isContainer(value: unknown): value is Container {
  if (typeof value !== 'object' || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return Array.isArray(value) || prototype === Object.prototype || prototype === null;
}

const isSame = (a: unknown, b: unknown): boolean => a === b || (Number.isNaN(a) && Number.isNaN(b));

function containersEqual(left: unknown, right: unknown): boolean {
  const pending = [left, right];
  const met = new Map<Container, Set<Container>>();
  for (let pairs = 0; pending.length > 0; ) {
    const b = pending.pop();
    const a = pending.pop();
    if (isSame(a, b)) continue;
    if (!isContainer(a) || !isContainer(b)) return false;
    if (++pairs > UNREMEMBERED_PAIRS_MAX) {
      const partners = met.get(a) ?? new Set();
      if (partners.has(b)) continue;
      met.set(a, partners.add(b));
    }
    if (Array.isArray(a) || Array.isArray(b)) {
      if (!Array.isArray(a) || !Array.isArray(b) || a.length !== b.length) return false;
      for (let at = 0; at < a.length; at++) pending.push(a[at], b[at]);
      continue;
    }
    const keys = Object.keys(a);
    if (keys.length !== Object.keys(b).length) return false;
    for (const key of keys) {
      if (!Object.hasOwn(b, key)) return false;
      pending.push(a[key], b[key]);
    }
  }
  return true;
}

/** Equality of JSON values, at any depth. Anything else, such as a Map or an instance of a class, equals only itself. */
export function jsonEquals(a: unknown, b: unknown): boolean {
  return typeof a === 'object' ? containersEqual(a, b) : isSame(a, b);
}
