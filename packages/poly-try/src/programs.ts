// From paths to the machines and configurations that they declare, and the choice of one.
import { analyzeInput, type Input } from '@poly-lang/check';
import { bareName, type Diagnostic, didYouMean, Failure, locator, UsageError } from '@poly-lang/core';
import type { TypedMachine } from '@poly-lang/lang';
import { withHints } from '@poly-lang/lang/hints';
import { readPrograms as readProgramSources } from '@poly-lang/project/programs';
import { configurationSystem, machineSystem, type System } from './system.ts';

export interface Candidate {
  /** With its module. */
  readonly name: string;
  readonly file: string;
  readonly isConfiguration: boolean;
  /** Of all its machines. */
  readonly actions: readonly string[];
  readonly prepare: () => Promise<System>;
}

export interface Programs {
  readonly sources: readonly Input[];
  /** Why some were refused. */
  readonly errors: readonly Diagnostic[];
  readonly candidates: readonly Candidate[];
}

const actionsOf = ({ description }: TypedMachine): string[] => description.actions.map(({ name }) => name);

export function readPrograms(path: string, cwd: string, set: ReadonlyMap<string, string>): Programs {
  const sources = readProgramSources([path], cwd);
  const errors: Diagnostic[] = [];
  const candidates: Candidate[] = [];
  for (const source of sources) {
    const { file, text } = source;
    const analysis = analyzeInput({ ...source, set });
    if (!analysis.ok) {
      errors.push(...withHints(text, analysis.problems).map(locator(source)));
      continue;
    }
    const { parsed } = analysis;
    for (const machine of analysis.machines)
      candidates.push({
        name: machine.description.name,
        file,
        isConfiguration: false,
        actions: actionsOf(machine),
        prepare: () => machineSystem(source, parsed, machine),
      });
    for (const configuration of analysis.configurations)
      candidates.push({
        name: configuration.description.name,
        file,
        isConfiguration: true,
        actions: configuration.instances.flatMap(({ machine }) => actionsOf(machine)),
        prepare: () => configurationSystem(source, parsed, configuration),
      });
  }
  if (errors.length === 0 && candidates.length === 0)
    throw new Failure(`${path} declares no machine. Name a program that has one.`);
  return { sources, errors, candidates };
}

/** Those that have the name as it is, or else without the module, or else in any case. */
export function named(candidates: readonly Candidate[], wanted: string): Candidate[] {
  const forms = [(name: string) => name, bareName, (name: string) => bareName(name).toLowerCase()];
  const given = [wanted, wanted, wanted.toLowerCase()].map((each) => each.normalize());
  const matches = forms.map((form, at) => candidates.filter(({ name }) => form(name) === given[at]));
  return matches.find(({ length }) => length > 0) ?? [];
}

export function choose(candidates: readonly Candidate[], wanted: string | undefined): Candidate {
  const matches = wanted === undefined ? candidates : named(candidates, wanted);
  if (matches.length === 1) return matches[0];
  const names = [...new Set((matches.length > 0 ? matches : candidates).map(({ name }) => name))];
  if (matches.length === 0) {
    const advice = didYouMean(wanted ?? '', [...names, ...names.map(bareName)]) ?? `use one of: ${names.join(', ')}.`;
    throw new UsageError(`There is no machine or configuration \`${wanted}\`; ${advice}`);
  }
  if (names.length > 1) throw new UsageError(`Choose what to step with \`--machine NAME\`, from: ${names.join(', ')}.`);
  throw new UsageError(`${names[0]} is in ${matches.map(({ file }) => file).join(' and ')}. Name one of the files.`);
}
