/** The order is the contract: the verdict is the first that any diagnostic calls for. */
const VERDICTS = ['REFUSED', 'FINDINGS', 'INCONCLUSIVE', 'UNDERPOWERED', 'CLEAN'] as const;

export type Verdict = (typeof VERDICTS)[number];

export const EXIT_CODES = { REFUSED: 2, FINDINGS: 1, INCONCLUSIVE: 2, UNDERPOWERED: 2, CLEAN: 0 } as const;
export const EXIT_USAGE = 64;
export const EXIT_FAILURE = 4;

export function foldVerdicts(verdicts: readonly Verdict[]): Verdict {
  return VERDICTS.find((verdict) => verdicts.includes(verdict)) ?? 'CLEAN';
}
