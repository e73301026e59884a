import {
  type Assumption,
  type Checked,
  type CheckResult,
  type Diagnostic,
  foldVerdicts,
  locator,
  type Problem,
  type Source,
  verdictOf,
} from '@poly-lang/core';
import { analyze, type Surroundings } from '@poly-lang/lang';
import { lower } from '@poly-lang/lower';
import { checkMachine, type Environment, unstarted } from './check-machine.ts';

/** A source, which is refused unread when it comes with a `problem`. */
export interface Input extends Source, Surroundings {
  readonly problem?: Problem;
}

const NOTHING_TO_CHECK: Problem = {
  code: 'PL3904',
  span: { start: 0, end: 0 },
  message: 'nothing was checked, because no machine is declared',
  hint: 'add a `machine`, or name the file that has one.',
};

/** Each source is a program by itself, and there is at least one. */
export async function checkSources(inputs: readonly Input[], environment: Environment): Promise<CheckResult> {
  const diagnostics: Diagnostic[][] = [];
  const checked: Checked[] = [];
  const assumptions: Assumption[][] = [];
  for (const input of inputs) {
    const analysis = input.problem ? ({ ok: false, problems: [input.problem] } as const) : analyze(input.text, input);
    const problems = [analysis.problems];
    if (analysis.ok) {
      for (const machine of analysis.machines) {
        if (checked.length > 0) await environment.host.breathe();
        const result =
          unstarted(machine, environment) ?? (await checkMachine(analysis.parsed, lower(machine), environment));
        problems.push(result.problems.map((problem) => ({ ...problem, machine: machine.description.name })));
        assumptions.push(
          result.assumptions.map((each) => ({ ...each, machine: machine.description.name, file: input.file })),
        );
        if (result.checked) checked.push({ ...result.checked, file: input.file });
      }
    }
    // Last, so that a stop is read after what was found before it.
    const position = ({ code, span }: Problem): number => (code === 'PL3903' ? input.text.length : span.start);
    diagnostics.push(
      problems
        .flat()
        .sort((a, b) => position(a) - position(b))
        .map(locator(input)),
    );
  }
  const all = diagnostics.flat();
  if (checked.length === 0 && all.length === 0) all.push(locator(inputs[0])(NOTHING_TO_CHECK));
  return {
    verdict: foldVerdicts(all.map(({ code }) => verdictOf(code))),
    diagnostics: all,
    checked,
    assumptions: assumptions.flat(),
  };
}
