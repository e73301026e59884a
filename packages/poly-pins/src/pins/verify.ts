import { join } from 'node:path';
import { didYouMean, Failure, foldVerdicts, UsageError, type Verdict } from '@poly-lang/core';
import { targetOf } from '../files/disk.ts';
import { fetchCommand, type PackageId } from '../npm/names.ts';
import { openShelf, type TarballSources } from '../npm/shelf.ts';
import { type Problem, verdictOf, withoutRepeats } from '../problem.ts';
import { checkChildTools } from './child-tools.ts';
import { checkEngines } from './engines.ts';
import { checkLockfile } from './lockfile.ts';
import type { PartResult, Subject } from './part.ts';
import { checkRelease } from './release.ts';
import { isCheckout } from './release-record.ts';
import { checkStdlib } from './stdlib.ts';
import { checkToolchain } from './toolchain.ts';

const CHECKS = {
  release: checkRelease,
  toolchain: checkToolchain,
  lockfile: checkLockfile,
  engines: checkEngines,
  tools: checkChildTools,
  stdlib: checkStdlib,
} as const satisfies Record<string, (subject: Subject) => PartResult | Promise<PartResult>>;

export type PartName = keyof typeof CHECKS;

export const PART_NAMES = Object.keys(CHECKS) as PartName[];

export interface PartReport {
  readonly name: PartName;
  readonly verdict: Verdict;
  readonly summary: string;
  readonly problems: readonly Problem[];
}

export interface PinsReport {
  readonly format: 1;
  readonly verdict: Verdict;
  readonly copy: 'checkout' | 'release';
  readonly root: string;
  readonly parts: readonly PartReport[];
  /** The parts that this copy does not hold. They decide the verdict only when they are asked for. */
  readonly notChecked: readonly PartName[];
  /** The command that fetches the tarballs that were not at hand. */
  readonly fetchCommand: string | null;
}

export interface PinsOptions extends TarballSources {
  /** The parts that are asked for. With none, all that this copy holds are. */
  readonly parts?: readonly string[];
  /** The file in which the user's drafter is pinned, if one is. */
  readonly drafterPin?: string;
  readonly signal?: AbortSignal;
}

function refuseUnknownParts(words: readonly string[]): void {
  const unknown = words.find((word) => !Object.hasOwn(CHECKS, word));
  if (unknown === undefined) return;
  const advice = didYouMean(unknown, PART_NAMES) ?? `use any of: ${PART_NAMES.join(', ')}.`;
  throw new UsageError(`\`${unknown}\` is not a part of Poly; ${advice}`);
}

function subjectAt(root: string, { from = [], cache, drafterPin }: PinsOptions): Subject {
  const inputFolders = [...from, join(root, '.nix', 'inputs')];
  const fetched = inputFolders.map((folder) => join(folder, 'npm')).filter((folder) => targetOf(folder)?.isDirectory());
  return {
    root,
    inRelease: !isCheckout(root),
    shelf: openShelf(root, { from: [...from, ...fetched], cache }),
    inputFolders,
    drafterPin,
  };
}

/** Checks the checkout or release of Poly at `root`. */
export async function verifyPins(root: string, options: PinsOptions = {}): Promise<PinsReport> {
  const asked = options.parts ?? [];
  refuseUnknownParts(asked);
  const subject = subjectAt(root, options);
  const parts: PartReport[] = [];
  const notChecked: PartName[] = [];
  const unfetched: PackageId[] = [];
  for (const name of PART_NAMES.filter((part) => asked.length === 0 || asked.includes(part))) {
    const result: PartResult = await CHECKS[name](subject);
    if (options.signal?.aborted) throw new Failure('Interrupted, so there is no verdict.');
    const verdict = foldVerdicts([verdictOf(result.problems), result.absent ? 'INCONCLUSIVE' : 'CLEAN']);
    parts.push({ name, verdict, summary: result.summary, problems: withoutRepeats(result.problems) });
    if (result.absent) notChecked.push(name);
    unfetched.push(...(result.unfetched ?? []));
  }
  return {
    format: 1,
    verdict: foldVerdicts(parts.map(({ verdict, problems }) => (asked.length > 0 ? verdict : verdictOf(problems)))),
    copy: subject.inRelease ? 'release' : 'checkout',
    root,
    parts,
    notChecked,
    fetchCommand: unfetched.length > 0 ? fetchCommand(unfetched) : null,
  };
}
