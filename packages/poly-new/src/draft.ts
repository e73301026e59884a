// One program from the drafter, checked and judged.
import { checkSources, type Environment } from '@poly-lang/check';
import {
  type CheckResult,
  type Code,
  foldVerdicts,
  locator,
  type Source,
  type Verdict,
  verdictOf,
} from '@poly-lang/core';
import { parse } from '@poly-lang/lang';
import { decode } from '@poly-lang/project';
import { counterpartsOf, type Objection, objectionsTo, type Promises } from './objections.ts';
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
  const locate = locator(source);
  // By place and not by status, since a lost completion (PL5409) undoes a property that is listed as holding.
  function codesAt({ span }: StatedProperty): Code[] {
    const { line, column } = locate({ code: 'PL0001', message: '', span });
    return result.diagnostics.flatMap((each) => (each.line === line && each.column === column ? [each.code] : []));
  }
  const isBroken = (property: StatedProperty): boolean =>
    codesAt(property).some((code) => verdictOf(code) === 'FINDINGS');
  const promises: Promises = { machines, stated, isVacuous: (property) => codesAt(property).includes('PL3902') };
  const objections = module ? objectionsTo(promises, broken) : [];
  const alreadyHeld = broken.flatMap((earlier) => counterpartsOf(earlier, promises));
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
