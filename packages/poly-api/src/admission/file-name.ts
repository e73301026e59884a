import { sha256 } from '@poly-lang/trust';

/** A name that some file system would change, or take for another of `names`, is told apart by its digest. */
export function fileNameOf(name: string, names: readonly string[]): string {
  const plain = name.replace(/[^\w.-]/g, '_').slice(0, 100);
  const isSafe = plain === name && names.filter((each) => each.toLowerCase() === name.toLowerCase()).length === 1;
  return isSafe ? name : `${plain}-${sha256(name).slice(0, 8)}`;
}
