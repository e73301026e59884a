// Pairs each `x.policy.poly` with its `x.poly`. Nothing here is loaded for programs that have no policy.
import { isPolicyFile, type Problem, stemOf } from '@poly-lang/core';
import { analyzePolicies, type Governed } from '@poly-lang/lang/policy';
import { type LoweredPolicy, lowerPolicy } from '@poly-lang/lower/cedar';
import { type Analyzed, analyzeInput, type Input, type Task } from '../check-sources.ts';
import type { Environment } from '../environment.ts';
import type { MachineResult } from '../subject.ts';
import { checkPolicies } from './check-policies.ts';
import type { Opener } from './hearing.ts';
import { type Start, startsIn } from './starts.ts';

export type { Opener };

export interface Means {
  /** Called only once there is a policy to ask. */
  readonly loadOpener: () => Promise<Opener>;
  /** For tests, which break the lowering on purpose. */
  readonly lower?: typeof lowerPolicy;
}

const refused = (problems: readonly Problem[]): Analyzed => ({ ok: false, set: [], problems });

function orphan({ file }: Input): Problem {
  const subject = `${stemOf(file).split(/[\\/]/).at(-1)}.poly`;
  return {
    code: 'PL1001',
    span: { start: 0, end: 0 },
    subject,
    message: `there is no ${subject} beside this policy, so it governs nothing`,
    hint: 'name it after its program: `x.policy.poly` governs the `x.poly` in the same folder.',
  };
}

function tasksFor(
  subject: Governed,
  starts: readonly Start[],
  lowered: readonly LoweredPolicy[],
  { loadOpener }: Means,
): Task[] {
  const runs = new WeakMap<Environment, Promise<MachineResult[]>>();
  const { machines, configurations } = subject.program;
  return subject.policies.map(({ name }, at) => ({
    name,
    typed: {
      name,
      file: subject.file,
      policies: subject.policies,
      machines,
      configurations,
      of: subject.machines,
      starts,
    },
    async run(environment, lowerMachine) {
      const together =
        runs.get(environment) ??
        loadOpener().then((open) => checkPolicies(subject, starts, lowered, open, environment, lowerMachine));
      runs.set(environment, together);
      return (await together)[at];
    },
  }));
}

/** The other programs that may have a configuration of this one's machines. */
function usersOf(program: Input, inputs: readonly Input[]): Analyzed[] {
  const mayUse = ({ file, text, neighbours }: Input): boolean =>
    !isPolicyFile(file) &&
    [/\buse\b/, /\bconfiguration\b/].every((word) => word.test(text)) &&
    (neighbours?.() ?? []).some((each) => each.text === program.text);
  return inputs.filter((input) => input !== program && mayUse(input)).map(analyzeInput);
}

/** The policy's analysis, and the program's. */
function analyzePair(policy: Input, program: Input, inputs: readonly Input[], means: Means): [Analyzed, Analyzed] {
  const alone = analyzeInput(program);
  if (policy.problem) return [refused([policy.problem]), alone];
  const typed = analyzePolicies(policy.text, alone, policy);
  if (!typed.ok) return [refused(typed.problems), alone];
  const results = typed.policies.map(means.lower ?? lowerPolicy);
  const lowered = results.flatMap((each) => (Array.isArray(each) ? [] : [each]));
  if (lowered.length < results.length) return [refused(results.filter(Array.isArray).flat()), alone];
  const own = { ok: true, set: [], parsed: typed.file, machines: [], configurations: [], problems: [] } as const;
  const starts = startsIn(typed, usersOf(program, inputs));
  const policies = { tasks: tasksFor(typed, starts, lowered, means), lowered, program: typed.program.parsed };
  return [{ ...own, policies }, typed.program];
}

/** The same sources, where each policy and each program that has one comes with its analysis. */
export function pairPolicies(inputs: readonly Input[], means: Means): Input[] {
  const analyses = new Map<Input, Analyzed>();
  for (const policy of inputs.filter(({ file }) => isPolicyFile(file))) {
    const program = inputs.find(({ file }) => !isPolicyFile(file) && stemOf(file) === stemOf(policy.file));
    if (!program) analyses.set(policy, refused([orphan(policy)]));
    else if (analyses.has(program)) analyses.set(policy, refused([{ ...orphan(policy), ...SECOND_POLICY }]));
    else {
      const [ofPolicy, ofProgram] = analyzePair(policy, program, inputs, means);
      analyses.set(policy, ofPolicy).set(program, ofProgram);
    }
  }
  return inputs.map((input) => ({ ...input, analyzed: analyses.get(input) }));
}

const SECOND_POLICY = {
  code: 'PL1002',
  message: 'the program has another policy file, whose name differs from this one only in case',
  hint: 'put all its policies in one file.',
} as const;
