// What an agent is told of an instance, after each call: its state, its own effects, and what it can do next.
import { machineOf, stateLines } from '@poly-lang/api/agent-session';
import { printable } from '@poly-lang/core';
import type { Caller, Kernel } from '@poly-lang/run';
import type { Answer } from '../tool.ts';
import { type Effect, effectLine } from './effects.ts';
import { optionsNow } from './enabled.ts';
import { toolName } from './names.ts';

const callableOf = ({ context }: Kernel, machine: string): readonly string[] =>
  context.program.machines.get(machine)?.plan.callable.agent ?? [];

export function toolOf({ context }: Kernel, machine: string, action: string): string {
  const { machines } = context.program.build.manifest;
  const all = machines.flatMap(({ name, callable }) => callable.agent.map((each) => `${name}.${each}`));
  return toolName(`${machine}.${action}`, all);
}

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  ${printable(line)}`)] : [];

export async function situationOf(
  kernel: Kernel,
  caller: Caller,
  id: string,
  effects: readonly Effect[],
): Promise<Omit<Answer, 'isError'>> {
  const instance = await kernel.get(id);
  const [machine, { hold }] = await Promise.all([machineOf(kernel, instance), kernel.status()]);
  const { machine: name, key, state, terminal } = instance;
  const options = optionsNow(machine, instance, caller, callableOf(kernel, name));
  const named = <Option extends { readonly action: string }>(option: Option): Option & { tool: string } => ({
    ...option,
    tool: toolOf(kernel, name, option.action),
  });
  const [enabled, disabled] = [options.enabled.map(named), options.disabled.map(named)];
  const examples = enabled.map(({ tool, example }) =>
    Object.keys(example).length > 0 ? `${tool}, as with the data ${JSON.stringify(example)}` : tool,
  );
  const lines = [
    ...section('Your effects:', effects.map(effectLine)),
    ...section('All effects are held until a person lifts this:', hold === null ? [] : [hold]),
    printable(`${name} ${id}${key === null ? '' : `, whose key is ${JSON.stringify(key)}`}, is now:`),
    ...stateLines(machine, state),
    ...(terminal ? ['It is terminal, and rejects every action.'] : []),
    ...section('Enabled for you now:', examples.length > 0 ? examples : ['nothing']),
    ...section(
      'Not enabled:',
      disabled.map(({ tool, reasons }) => `${tool}: ${reasons.join(', ')}`),
    ),
  ];
  return {
    text: lines.join('\n'),
    json: { id, machine: name, key, state, terminal, effects, enabled, disabled, hold },
  };
}
