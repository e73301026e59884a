// How the terminal names things: an instance by its id or as MACHINE/KEY, and a machine with or without its module.
import { bareName, didYouMean, UsageError } from '@poly-lang/core';
import { type InstanceView, idForKey, isInstanceId, type Kernel, RuntimeError } from '@poly-lang/run';

export interface Address {
  readonly id: string;
  /** Where it was named by them. */
  readonly keyed?: { readonly machine: string; readonly key: string };
}

/** `what` is the word for those that are known. */
export function fullName(given: string, known: readonly string[], what: string): string {
  const name = given.normalize();
  const fitting = known.includes(name) ? [name] : known.filter((each) => each.endsWith(`.${name}`));
  if (fitting.length === 1) return fitting[0];
  if (fitting.length > 1) throw new UsageError(`\`${given}\` may be ${fitting.join(' or ')}. Give the whole name.`);
  const short = known.map(bareName);
  const advice = didYouMean(name, [...known, ...short]) ?? `use one of: ${known.join(', ')}.`;
  throw new UsageError(`There is no ${what} \`${given}\`; ${advice}`);
}

export const machineNames = ({ context }: Kernel): string[] => [...context.program.machines.keys()];

/** The key is all after the first slash. */
export function splitKey(operand: string): { readonly name: string; readonly key?: string } {
  const [name, ...parts] = operand.split('/');
  if (parts.length === 0) return { name };
  const key = parts.join('/');
  if (key === '') throw new UsageError(`\`${operand}\` has no key after its slash. Add one, as in ${name}/main.`);
  return { name, key };
}

export function addressOf(kernel: Kernel, operand: string): Address {
  if (isInstanceId(operand)) return { id: operand };
  const { name, key } = splitKey(operand);
  if (key === undefined) {
    const [example = 'Desk'] = machineNames(kernel);
    throw new UsageError(
      `\`${operand}\` names no instance. Give an id that \`poly ls\` lists, or MACHINE/KEY, as in ${example}/main. A project's folder goes after \`--dir\`.`,
    );
  }
  const machine = fullName(name, machineNames(kernel), 'machine');
  return { id: idForKey(kernel.context, machine, key), keyed: { machine, key } };
}

/** Undefined for a key that has no instance yet. */
export function findInstance(kernel: Kernel, { id, keyed }: Address): Promise<InstanceView | undefined> {
  return kernel.get(id).catch((error: unknown) => {
    if (keyed && error instanceof RuntimeError && error.code === 'not-found') return undefined;
    throw error;
  });
}
