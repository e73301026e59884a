// A check that also hands over what it ran, so that a build writes the very text that was validated.
import { type CheckResult, type JsonObject, type Module, placesToJson } from '@poly-lang/core';
import type { TypedConfiguration, TypedMachine } from '@poly-lang/lang';
import { type Lowered, lower } from '@poly-lang/lower';
import { prepareConfiguration } from '@poly-lang/ref';
import { type Analyzed, checkInputs, type Input } from './check-sources.ts';
import type { Environment } from './environment.ts';

export interface CheckedSource {
  readonly input: Input;
  readonly parsed: Module;
  /** Those whose check began. */
  readonly machines: readonly Lowered[];
  readonly configurations: readonly TypedConfiguration[];
  /** Only of a policy's file. */
  readonly policies?: Analyzed['policies'];
}

/** `sources` are those that have no error in their text. */
export async function checkForBuild(
  inputs: readonly Input[],
  environment: Environment,
): Promise<{ readonly result: CheckResult; readonly sources: readonly CheckedSource[] }> {
  const lowered = new Map<TypedMachine, Lowered>();
  const typed: (Omit<CheckedSource, 'machines'> & { readonly machines: readonly TypedMachine[] })[] = [];
  const result = await checkInputs(inputs, environment, {
    onTyped: (input, { parsed, machines, configurations, policies }) =>
      typed.push({ input, parsed, machines, configurations, policies }),
    lower(machine) {
      const module = lowered.get(machine) ?? lower(machine);
      lowered.set(machine, module);
      return module;
    },
  });
  const sources = typed.map((each) => ({ ...each, machines: each.machines.flatMap((it) => lowered.get(it) ?? []) }));
  return { result, sources };
}

/** How each instance starts. The check has found poly-ref and the lowering to agree on it. */
export function initialStates(parsed: Module, { name, instances }: TypedConfiguration): JsonObject[] {
  const { initial } = prepareConfiguration(parsed, name);
  return instances.map(({ machine }, at) => placesToJson(machine.description.fields, initial[at]));
}
