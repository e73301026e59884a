// How much would the properties notice? Breaks each program in small ways, and checks every mutant.
import { type CheckResult, foldVerdicts, isPolicyFile, locator } from '@poly-lang/core';
import { analyze } from '@poly-lang/lang';
import { checkSources, type Input } from '../check-sources.ts';
import type { Environment } from '../environment.ts';
import { reasonToStop } from '../search/budget.ts';
import { applyEdits, diffOf } from './edits.ts';
import { type Mutation, mutationsOf, type Spelling } from './mutations.ts';
import type { GradedFile, GradeResult, Mutant } from './result.ts';
import { gradeFile, gradeProperties, shareOf } from './score.ts';
import { shieldOf } from './shield.ts';
import { type Start, startsIn } from './starts.ts';
import { type Court, type Judge, type Outcome, tryMutant } from './trial.ts';

export const DEFAULT_MIN_PERCENT = 80;

export interface GradeProgress {
  readonly file: string;
  /** Counted from 1. */
  readonly mutant: number;
  readonly mutants: number;
}

export interface GradeOptions {
  /** In per cent. */
  readonly min: number;
  /** The check of these very inputs, if it has been made. */
  readonly check?: CheckResult;
  readonly onMutant?: (progress: GradeProgress) => void;
}

function judgeOf(input: Input): Judge {
  const program = analyze(input.text, input);
  if (!program.ok) throw new Error(`${input.file} was checked, and is now refused`);
  let starts: Start[] | undefined;
  return { input, program, starts: () => (starts ??= startsIn(program)) };
}

function wires(user: Judge, used: Judge): boolean {
  const names = new Set(used.program.machines.map(({ description }) => description.name));
  const instances = user.program.configurations.flatMap((configuration) => configuration.instances);
  return (
    instances.some(({ machine }) => !user.program.machines.includes(machine) && names.has(machine.description.name)) &&
    (user.input.neighbours?.() ?? []).some(({ text }) => text === used.input.text)
  );
}

async function gradeMutants(court: Court, onMutant: GradeOptions['onMutant']): Promise<Mutant[]> {
  const { limits, host } = court.environment;
  const [{ input, program }] = court.judges;
  const { file, text } = input;
  const shield = shieldOf(program.parsed, text);
  const locate = locator(input);
  const mutations = mutationsOf(program.parsed, text);

  function mutantOf({ kind, within }: Mutation, spelling: Spelling, outcome: Outcome): Mutant {
    const { line, column } = locate({ code: 'PL0001', message: '', span: spelling });
    const { description } = spelling;
    return { kind, file, line, column, within, description, diff: diffOf(text, spelling), ...outcome };
  }

  async function firstValid(mutation: Mutation): Promise<Mutant[]> {
    for (const spelling of mutation.spellings) {
      const stop = reasonToStop(limits, host);
      const outcome: Outcome | null = stop
        ? { status: 'unknown', caughtBy: [], reason: `PL3903 the grading was stopped ${stop.message}` }
        : await tryMutant(applyEdits(text, [spelling, ...(mutation.isInFunction ? shield : [])]), court);
      if (outcome) return [mutantOf(mutation, spelling, outcome)];
      await host.breathe();
    }
    return [];
  }

  const mutants: Mutant[] = [];
  for (const [at, mutation] of mutations.entries()) {
    onMutant?.({ file, mutant: at + 1, mutants: mutations.length });
    mutants.push(...(await firstValid(mutation)));
    await host.breathe();
  }
  return mutants;
}

/** Each file has a verdict of its own, so that a strong one does not hide a weak one. */
export async function gradeSources(
  inputs: readonly Input[],
  environment: Environment,
  { min, onMutant, ...options }: GradeOptions,
): Promise<GradeResult> {
  const check = options.check ?? (await checkSources(inputs, environment));
  const all = check.verdict === 'CLEAN' ? inputs.filter(({ file }) => !isPolicyFile(file)).map(judgeOf) : [];
  // A policy is checked, and not graded: it has no say in what a machine does.
  const ofPrograms = check.checked.filter(({ kind }) => kind !== 'policy');
  const files: GradedFile[] = [];
  let mutants: Mutant[] = [];
  for (const own of all) {
    const { machines, configurations } = own.program;
    // One that only declares types, or only wires up the machines of other files here, has nothing to answer for.
    if (machines.length === 0 && (configurations.length === 0 || all.some((used) => wires(own, used)))) continue;
    const judges = [own, ...all.filter((user) => wires(user, own))];
    const checked = check.checked.filter(({ file }) => judges.some(({ input }) => input.file === file));
    const states = checked.reduce((most, each) => Math.max(most, each.states), 0);
    const graded = await gradeMutants({ judges, environment, states }, onMutant);
    const hasProperty = checked.some(({ properties }) => properties.length > 0);
    files.push(gradeFile(own.input.file, graded, hasProperty, min));
    mutants = mutants.concat(graded);
  }
  return {
    format: 1,
    verdict: foldVerdicts([check.verdict, ...files.map(({ verdict }) => verdict)]),
    min,
    ...shareOf(mutants),
    files,
    properties: all.length > 0 ? gradeProperties(ofPrograms, mutants) : [],
    mutants,
    check,
  };
}
