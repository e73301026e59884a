import {
  type Assumption,
  type Checked,
  type CheckResult,
  type Diagnostic,
  didYouMean,
  foldVerdicts,
  locator,
  type Problem,
  type Source,
  UsageError,
  verdictOf,
} from '@poly-lang/core';
import { type Analysis, analyze, readModule, type Surroundings } from '@poly-lang/lang';
import type { lower } from '@poly-lang/lower';
import { checkMachine } from './check-machine.ts';
import { checkConfiguration } from './configuration/check.ts';
import type { Environment } from './environment.ts';

/** A source, which is refused unread when it comes with a `problem`. */
export interface Input extends Source, Surroundings {
  readonly problem?: Problem;
}

/** For a caller that needs what was checked, and not only the result. */
export interface Onlooker {
  readonly onTyped: (input: Input, analysis: Extract<Analysis, { ok: true }>) => void;
  readonly lower: typeof lower;
}

const NOTHING_TO_CHECK: Problem = {
  code: 'PL3904',
  span: { start: 0, end: 0 },
  message: 'nothing was checked, because no machine is declared',
  hint: 'add a `machine`, or name the file that has one.',
};

/** A setting that no program has is a mistake. Throws `UsageError`. */
export function refuseUnknownSettings(inputs: readonly Input[]): void {
  const given = new Set(inputs.flatMap(({ set }) => [...(set?.keys() ?? [])]));
  if (given.size === 0) return;
  const modules = inputs.map((input) => (input.problem ? undefined : readModule(input.text, input)));
  const decls = modules.flatMap((read) => (read?.ok ? read.module.decls : []));
  // A used module's constant is set by its own name, without the module's.
  const names = new Set(decls.flatMap((decl) => (decl.kind === 'const' ? decl.name.text.split('.').slice(-1) : [])));
  const unknown = [...given].find((name) => !names.has(name));
  // A file that cannot be read may be the one that has it.
  if (unknown === undefined || modules.some((read) => !read?.ok)) return;
  const otherwise =
    names.size > 0 ? `use one of: ${[...names].join(', ')}.` : `declare it, as in \`const ${unknown} = 1\`.`;
  throw new UsageError(`There is no constant \`${unknown}\` to set; ${didYouMean(unknown, names) ?? otherwise}`);
}

export async function checkSources(inputs: readonly Input[], environment: Environment): Promise<CheckResult> {
  refuseUnknownSettings(inputs);
  return checkInputs(inputs, environment);
}

/** Each source is a program by itself, and there is at least one. */
export async function checkInputs(
  inputs: readonly Input[],
  environment: Environment,
  onlooker?: Onlooker,
): Promise<CheckResult> {
  const set = Object.fromEntries(inputs.flatMap((input) => [...(input.set ?? [])]));
  const diagnostics: Diagnostic[][] = [];
  const checked: Checked[] = [];
  const assumptions: Assumption[][] = [];
  for (const input of inputs) {
    const analysis = input.problem ? ({ ok: false, problems: [input.problem] } as const) : analyze(input.text, input);
    const problems = [analysis.problems];
    if (analysis.ok) {
      onlooker?.onTyped(input, analysis);
      const { parsed } = analysis;
      const checks = [
        ...analysis.machines.map((machine) => ({
          name: machine.description.name,
          run: () => checkMachine(parsed, machine, environment, onlooker?.lower),
        })),
        ...analysis.configurations.map((configuration) => ({
          name: configuration.description.name,
          run: () => checkConfiguration(parsed, configuration, environment, onlooker?.lower),
        })),
      ];
      for (const { name, run } of checks) {
        if (checked.length > 0) await environment.host.breathe();
        const result = await run();
        problems.push(result.problems.map((problem) => ({ ...problem, machine: name })));
        assumptions.push(result.assumptions.map((each) => ({ ...each, machine: name, file: input.file })));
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
    verdict: foldVerdicts([...all.map(({ code }) => verdictOf(code)), environment.sample ? 'UNDERPOWERED' : 'CLEAN']),
    diagnostics: all,
    checked,
    assumptions: assumptions.flat(),
    ...(Object.keys(set).length > 0 && { set }),
  };
}
