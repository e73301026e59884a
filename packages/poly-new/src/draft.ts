// One program from the drafter, checked and judged.
import { checkSources, type Environment } from '@poly-lang/check';
import { type CheckResult, foldVerdicts, locator, type Source, type Verdict, verdictOf } from '@poly-lang/core';
import { parse } from '@poly-lang/lang';
import { decode } from '@poly-lang/project';
import { counterpartOf, type Objection, objectionsTo } from './objections.ts';
import { machinesOf, propertiesOf, type StatedProperty } from './properties.ts';

export interface Checker {
  /** A new one for each check, whose time limit starts then. */
  readonly environment: () => Environment;
  /** The result as a person would read it, without colours. */
  readonly render: (result: CheckResult, source: Source) => string;
}

export interface Draft extends Source {
  readonly result: CheckResult;
  readonly report: string;
  readonly stated: readonly StatedProperty[];
  readonly objections: readonly Objection[];
  /** The check's, or worse where there is an objection. */
  readonly verdict: Verdict;
  /** What this check broke and no earlier one had. */
  readonly newlyBroken: readonly StatedProperty[];
}

const FILE_NAME_LENGTH_MAX = 40;

/** Only letters, digits and `_`, whatever the module is called. */
const fileNameFor = (module = ''): string =>
  `${[...module.replace(/[^\p{L}\p{M}\p{N}_]/gu, '')].slice(0, FILE_NAME_LENGTH_MAX).join('') || 'program'}.poly`;

/** `broken` is what the checks of earlier drafts broke. */
export async function judge(text: string, broken: readonly StatedProperty[], checker: Checker): Promise<Draft> {
  const { problem } = decode(Buffer.from(text));
  const parsed = problem ? undefined : parse(text);
  const module = parsed?.ok ? parsed.module : undefined;
  const source = { file: fileNameFor(module?.path.at(-1)?.text), text };
  const result = await checkSources([{ ...source, problem }], checker.environment());
  const machines = module ? machinesOf(module) : [];
  const stated = module ? propertiesOf(module, text) : [];
  const objections = module ? objectionsTo(machines, stated, broken) : [];

  const findings = result.diagnostics.filter(({ code }) => verdictOf(code) === 'FINDINGS');
  const locate = locator(source);
  // By place and not by status, since a lost completion (PL5409) undoes a property that is listed as holding.
  const isBroken = ({ span }: StatedProperty): boolean =>
    findings.some((finding) => {
      const { line, column } = locate({ code: finding.code, message: '', span });
      return finding.line === line && finding.column === column;
    });
  const alreadyHeld = broken.map((earlier) => counterpartOf(earlier, machines, stated));
  const verdicts = objections.map(({ kind }): Verdict => (kind === 'no-property' ? 'UNDERPOWERED' : 'FINDINGS'));
  return {
    ...source,
    result,
    report: checker.render(result, source),
    stated,
    objections,
    verdict: foldVerdicts([result.verdict, ...verdicts]),
    newlyBroken: stated.filter((property) => isBroken(property) && !alreadyHeld.includes(property)),
  };
}

/** Lower is better. A draft that shows its fault is better than one that hides it. */
function standingOf({ verdict, result, objections }: Draft): number {
  if (verdict === 'CLEAN') return 0;
  if (result.checked.length === 0 || result.verdict === 'REFUSED') return 5;
  if (objections.length > 0) return objections.every(({ kind }) => kind === 'no-property') ? 3 : 4;
  return result.checked.every(({ complete }) => complete) ? 1 : 2;
}

/** Between equals, the later. */
export const isAtLeastAsGood = (later: Draft, earlier: Draft): boolean =>
  (standingOf(later) - standingOf(earlier) || later.result.diagnostics.length - earlier.result.diagnostics.length) <= 0;
