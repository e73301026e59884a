// One program from the drafter, checked and judged.
import { checkSources, type Environment } from '@poly-lang/check';
import { type GradeProgress, type GradeResult, gradeSources } from '@poly-lang/check/grade';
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
import { covers } from './meaning.ts';
import { counterpartsOf, type Objection, objectionsTo, type Promises } from './objections.ts';
import { ownersOf, propertiesOf, type StatedProperty } from './properties.ts';

export interface Checker {
  /** A new one for each check, whose time limit starts then. */
  readonly environment: () => Environment;
  /** The result as a person would read it, without colours. */
  readonly render: (result: CheckResult, source: Source) => string;
}

export interface Grader {
  /** In per cent. At 0 nothing is graded. */
  readonly min: number;
  /** The survivors and the share, without colours. */
  readonly render: (grade: GradeResult) => string;
}

export interface Draft extends Source {
  readonly result: CheckResult;
  readonly report: string;
  readonly stated: readonly StatedProperty[];
  readonly objections: readonly Objection[];
  /** Only of a draft that is otherwise CLEAN. */
  readonly grading: { readonly result: GradeResult; readonly report: string } | null;
  /** The check's, or worse where there is an objection or the grade falls short. */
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
  const owners = module ? ownersOf(module) : [];
  const stated = module ? propertiesOf(module, text) : [];
  const locate = locator(source);
  // By place and not by status, since a lost completion (PL5409) undoes a property that is listed as holding.
  function codesAt({ span }: StatedProperty): Code[] {
    const { line, column } = locate({ code: 'PL0001', message: '', span });
    return result.diagnostics.flatMap((each) => (each.line === line && each.column === column ? [each.code] : []));
  }
  const isBroken = (property: StatedProperty): boolean =>
    codesAt(property).some((code) => verdictOf(code) === 'FINDINGS');
  const promises: Promises = { owners, stated, isVacuous: (property) => codesAt(property).includes('PL3902') };
  const objections = module ? objectionsTo(promises, broken) : [];
  const alreadyHeld = broken.flatMap((earlier) => counterpartsOf(earlier, promises));
  const verdicts = objections.map(({ kind }): Verdict => (kind === 'no-property' ? 'UNDERPOWERED' : 'FINDINGS'));
  return {
    ...source,
    result,
    report: checker.render(result, source),
    stated,
    objections,
    grading: null,
    verdict: foldVerdicts([result.verdict, ...verdicts]),
    newlyBroken: stated.filter((property) => isBroken(property) && !alreadyHeld.includes(property)),
  };
}

export async function graded(
  draft: Draft,
  checker: Checker,
  { min, render }: Grader,
  onMutant: (progress: GradeProgress) => void,
): Promise<Draft> {
  if (draft.verdict !== 'CLEAN' || min === 0) return draft;
  const { file, text, result: check } = draft;
  const result = await gradeSources([{ file, text }], checker.environment(), { min, check, onMutant });
  return { ...draft, grading: { result, report: render(result) }, verdict: result.verdict };
}

/** Lower is better. A draft that shows its fault is better than one that hides it. */
function standingOf({ verdict, result, objections }: Draft): number {
  if (verdict === 'CLEAN') return 0;
  if (result.checked.length === 0 || result.verdict === 'REFUSED') return 5;
  if (objections.length > 0) return objections.every(({ kind }) => kind === 'no-property') ? 3 : 4;
  return result.checked.every(({ complete }) => complete) ? 1 : 2;
}

const isKnownTo = ({ stated }: Draft, property: StatedProperty): boolean =>
  stated.some(({ meaning }) => covers(meaning, property.meaning));

/** Between equals, the later. */
export function isAtLeastAsGood(later: Draft, earlier: Draft): boolean {
  const order = standingOf(later) - standingOf(earlier);
  if (order !== 0) return order < 0;
  if (!earlier.grading) return later.result.diagnostics.length <= earlier.result.diagnostics.length;
  if (later.grading) return (later.grading.result.score ?? 0) >= (earlier.grading.result.score ?? 0);
  // A new property that is broken shows a fault which the weak draft was hiding.
  return later.newlyBroken.some((property) => !isKnownTo(earlier, property));
}
