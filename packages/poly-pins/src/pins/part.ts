import type { PackageId } from '../npm/names.ts';
import type { Shelf } from '../npm/shelf.ts';
import type { Problem } from '../problem.ts';

/** The copy of Poly that is being checked. */
export interface Subject {
  readonly root: string;
  readonly inRelease: boolean;
  readonly shelf: Shelf;
  /** Folders of fetched inputs, as `npm run nix` lays them out. */
  readonly inputFolders: readonly string[];
  readonly drafterPin: string | undefined;
}

export interface PartResult {
  readonly summary: string;
  readonly problems: readonly Problem[];
  /** True when this copy does not hold the part, or not all of it. `summary` then says why. */
  readonly absent?: boolean;
  readonly unfetched?: readonly PackageId[];
}
