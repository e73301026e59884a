import { foldVerdicts, type Verdict } from '@poly-lang/core';

/** The keys are public: `--json` prints them. */
const VERDICT_OF = {
  changed: 'FINDINGS',
  added: 'FINDINGS',
  missing: 'FINDINGS',
  renamed: 'FINDINGS',
  executable: 'FINDINGS',
  symlink: 'FINDINGS',
  record: 'FINDINGS',
  damaged: 'REFUSED',
  unchecked: 'INCONCLUSIVE',
} as const satisfies Record<string, Verdict>;

export interface Problem {
  readonly kind: keyof typeof VERDICT_OF;
  /** From the root of the project, with forward slashes. */
  readonly path: string;
  readonly message: string;
}

export function verdictOf(problems: readonly Problem[]): Verdict {
  return foldVerdicts(problems.map(({ kind }) => VERDICT_OF[kind]));
}

export const isFinding = ({ kind }: Problem): boolean => VERDICT_OF[kind] === 'FINDINGS';

export const damaged = (path: string, reason: string): Problem => ({
  kind: 'damaged',
  path,
  message: `cannot be used: ${reason}`,
});

/** Two checks can meet the same fault. */
export function withoutRepeats(problems: readonly Problem[]): Problem[] {
  return [...new Map(problems.map((problem) => [`${problem.path}\0${problem.message}`, problem])).values()];
}
