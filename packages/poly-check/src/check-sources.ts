import {
  bareName,
  type CheckResult,
  foldVerdicts,
  isPolicyFile,
  locator,
  type Module,
  type Problem,
  type Source,
  suggestion,
  UsageError,
  verdictOf,
} from '@poly-lang/core';
import { type Analysis, analyze, readModule, type Surroundings } from '@poly-lang/lang';
import type { lower } from '@poly-lang/lower';
import type { LoweredPolicy } from '@poly-lang/lower/cedar';
import { checkMachine } from './check-machine.ts';
import { checkConfiguration } from './configuration/check.ts';
import type { Environment } from './environment.ts';
import type { MachineResult } from './subject.ts';

/** A source, which is refused unread when it comes with a `problem`. */
export interface Input extends Source, Surroundings {
  readonly problem?: Problem;
  /** Set by `withPolicies`, on a policy and on the program that it governs. */
  readonly analyzed?: Analyzed;
}

/** A policy's file has no machines, and has `policies`. */
export type Analyzed = Analysis & {
  readonly policies?: {
    readonly tasks: readonly Task[];
    readonly lowered: readonly LoweredPolicy[];
    readonly program: Module;
  };
};

/** For a caller that needs what was checked, and not only the result. */
export interface Onlooker {
  readonly onTyped: (input: Input, analysis: Extract<Analyzed, { ok: true }>) => void;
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
  const names = new Set(decls.flatMap((decl) => (decl.kind === 'const' ? bareName(decl.name.text) : [])));
  const unknown = [...given].find((name) => !names.has(name));
  // A file that cannot be read may be the one that has it.
  if (unknown === undefined || modules.some((read) => !read?.ok)) return;
  const otherwise = `declare it, as in \`const ${unknown} = 1\`.`;
  throw new UsageError(`There is no constant \`${unknown}\` to set; ${suggestion(unknown, names, otherwise)}`);
}

export async function checkSources(inputs: readonly Input[], environment: Environment): Promise<CheckResult> {
  refuseUnknownSettings(inputs);
  return checkInputs(inputs, environment);
}

/** To be called before `analyzeInput`, with each policy and its program among the inputs. */
export async function withPolicies(inputs: readonly Input[], { pairPolicies }: Environment): Promise<readonly Input[]> {
  return pairPolicies && inputs.some(({ file }) => isPolicyFile(file)) ? pairPolicies(inputs) : inputs;
}

export const analyzeInput = (input: Input): Analyzed =>
  input.analyzed ?? (input.problem ? { ok: false, set: [], problems: [input.problem] } : analyze(input.text, input));

/** One search. They do not depend on each other, so watch mode can redo any alone. */
export interface Task {
  readonly name: string;
  /** All that the compiler gives the search, as plain data. The spans of its problems are among those in here. */
  readonly typed: object;
  readonly run: (environment: Environment, lowerMachine?: typeof lower) => Promise<MachineResult>;
}

export function tasksOf(analysis: Analyzed): Task[] {
  if (!analysis.ok) return [];
  const { parsed, machines, configurations } = analysis;
  return [
    ...machines.map(
      (typed): Task => ({
        name: typed.description.name,
        typed,
        run: (...rest) => checkMachine(parsed, typed, ...rest),
      }),
    ),
    ...configurations.map(
      (typed): Task => ({
        name: typed.description.name,
        typed,
        run: (...rest) => checkConfiguration(parsed, typed, ...rest),
      }),
    ),
    ...(analysis.policies?.tasks ?? []),
  ];
}

/** What was found in one source: before any search, and by each of its tasks. */
export interface Examined {
  readonly input: Input;
  readonly problems: readonly Problem[];
  readonly results: readonly (MachineResult & { readonly name: string })[];
}

export function problemsOf({ input, problems, results }: Examined): Problem[] {
  // Last, so that a stop is read after what was found before it.
  const position = ({ code, span }: Problem): number => (code === 'PL3903' ? input.text.length : span.start);
  const found = results.flatMap((result) => result.problems.map((problem) => ({ ...problem, machine: result.name })));
  return [...problems, ...found].sort((a, b) => position(a) - position(b));
}

/** A policy is told after the program that it governs, whatever their names. */
const policiesLast = (a: Source, b: Source): number => Number(isPolicyFile(a.file)) - Number(isPolicyFile(b.file));

/** There is at least one source. */
export function gather(examined: readonly Examined[], isSampled: boolean): CheckResult {
  const sources = examined.toSorted((a, b) => policiesLast(a.input, b.input));
  const set = Object.fromEntries(sources.flatMap(({ input }) => [...(input.set ?? [])]));
  const results = sources.flatMap(({ input: { file }, results }) => results.map((result) => ({ ...result, file })));
  const checked = results.flatMap(({ checked, file }) => (checked ? [{ ...checked, file }] : []));
  const diagnostics = sources.flatMap((source) => problemsOf(source).map(locator(source.input)));
  if (checked.length === 0 && diagnostics.length === 0) diagnostics.push(locator(sources[0].input)(NOTHING_TO_CHECK));
  return {
    verdict: foldVerdicts([...diagnostics.map(({ code }) => verdictOf(code)), isSampled ? 'UNDERPOWERED' : 'CLEAN']),
    diagnostics,
    checked,
    assumptions: results.flatMap(({ assumptions, name, file }) =>
      assumptions.map((each) => ({ ...each, machine: name, file })),
    ),
    ...(Object.keys(set).length > 0 && { set }),
  };
}

/** Each source is a program by itself, or a policy of one. There is at least one. */
export async function checkInputs(
  inputs: readonly Input[],
  environment: Environment,
  onlooker?: Onlooker,
): Promise<CheckResult> {
  const examined: Examined[] = [];
  let started = 0;
  for (const input of (await withPolicies(inputs, environment)).toSorted(policiesLast)) {
    const analysis = analyzeInput(input);
    if (analysis.ok) onlooker?.onTyped(input, analysis);
    const results = [];
    for (const { name, run } of tasksOf(analysis)) {
      if (started++ > 0) await environment.host.breathe();
      results.push({ ...(await run(environment, onlooker?.lower)), name });
    }
    const hinted = analysis.ok ? undefined : await environment.withHints?.(input.text, analysis.problems);
    examined.push({ input, problems: hinted ?? analysis.problems, results });
  }
  return gather(examined, environment.sample !== undefined);
}
