/** One thing on which the lowered module and poly-ref disagree. */
export interface Difference {
  readonly what: string;
  readonly lowered: string;
  readonly reference: string;
}

const isCompound = (data: unknown): data is Record<string, unknown> => typeof data === 'object' && data !== null;

export function sameData(a: unknown, b: unknown): boolean {
  if (!isCompound(a) || !isCompound(b)) return a === b;
  if (Array.isArray(a)) {
    if (!Array.isArray(b) || a.length !== b.length) return false;
    for (let at = 0; at < a.length; at++) if (!sameData(a[at], b[at])) return false;
    return true;
  }
  const keys = Object.keys(a);
  return (
    !Array.isArray(b) &&
    keys.length === Object.keys(b).length &&
    keys.every((key) => Object.hasOwn(b, key) && sameData(a[key], b[key]))
  );
}

/** The innermost place where two pieces of plain data differ. Things with a name are called by it. */
export function differenceIn(what: string, lowered: unknown, reference: unknown): Difference | null {
  if (sameData(lowered, reference)) return null;
  if (isCompound(lowered) && isCompound(reference)) {
    const key = Object.keys(lowered).find(
      (each) => Object.hasOwn(reference, each) && !sameData(lowered[each], reference[each]),
    );
    if (key !== undefined) {
      const part = lowered[key];
      return differenceIn(
        `${what}.${isCompound(part) && typeof part.name === 'string' ? part.name : key}`,
        part,
        reference[key],
      );
    }
  }
  const show = (data: unknown): string => String(JSON.stringify(data)).slice(0, 300);
  return { what, lowered: show(lowered), reference: show(reference) };
}
