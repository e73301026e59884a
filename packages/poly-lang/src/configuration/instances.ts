import type { ConfigurationDecl, Entry, InstancePath, Span } from '@poly-lang/core';
import { joinPath, KEYWORD_CONSTANTS } from '../types/names.ts';
import { distinct, report, reportOverLimit, reportUnknown, type Signature, type Unit } from '../types/scope.ts';

/** A state has a word for each instance and for each place in transit. */
export const WIDTH_MAX = 1000;

/** One line of a configuration: a single instance, or a group. */
export interface Party {
  readonly name: string;
  readonly span: Span;
  /** Null once it has been reported as unknown. */
  readonly machine: Signature | null;
  readonly isGroup: boolean;
  readonly size: number;
  /** The position of its first instance among all. */
  readonly first: number;
  readonly values: readonly Entry[];
}

export function partiesOf(unit: Unit, decl: ConfigurationDecl): Party[] {
  let count = 0;
  const parties = distinct(unit, decl.instances, 'the instance', ({ name }) => name).map((instance): Party => {
    const { name, size, machine: path, values } = instance;
    const named = joinPath(path);
    const machine = unit.signatures.get(named.text) ?? null;
    if (!machine) reportUnknown(unit, named, 'machine', unit.signatures.keys());
    if (KEYWORD_CONSTANTS.includes(name.text))
      report(unit, 'PL1002', name, `\`${name.text}\` is already a value`, 'give the instance another name.');
    if (size && size.value < 1)
      report(unit, 'PL1201', size, 'a group needs at least one instance', 'make it 1 or more.');
    const party = { name: name.text, span: name.span, machine, values, isGroup: size !== null, first: count };
    count += Math.max(1, size?.value ?? 1);
    if (count > WIDTH_MAX) reportOverLimit(unit, name, 'the number of instances', WIDTH_MAX, 'use smaller groups.');
    return { ...party, size: count - party.first };
  });
  if (parties.length === 0)
    report(unit, 'PL1201', decl.name, `\`${decl.name.text}\` has no instance`, 'add one, as in `desk: Desk`.');
  return parties;
}

export const indexesOf = ({ size }: Party): number[] => Array.from({ length: size }, (_, index) => index);

export const instanceName = ({ name, isGroup }: Party, index: number): string => (isGroup ? `${name}[${index}]` : name);

/** The party that `x`, `g[1]` or `g[*]` names, with the indexes that it means. Null once it has been reported. */
export function resolvePath(
  unit: Unit,
  parties: readonly Party[],
  { name, index }: InstancePath,
): { readonly party: Party; readonly indexes: readonly number[] } | null {
  const party = parties.find((each) => each.name === name.text);
  if (!party)
    reportUnknown(
      unit,
      name,
      'instance',
      parties.map((each) => each.name),
    );
  else if (party.isGroup && index === null)
    report(unit, 'PL1201', name, `\`${name.text}\` is a group`, `write \`${name.text}[*]\` or \`${name.text}[0]\`.`);
  else if (!party.isGroup && index !== null)
    report(unit, 'PL1201', name, `\`${name.text}\` is one instance, not a group`, 'remove the index.');
  else if (index === null || index === '*') return { party, indexes: indexesOf(party) };
  else if (index.value >= 0 && index.value < party.size) return { party, indexes: [index.value] };
  else report(unit, 'PL1201', index, `\`${name.text}\` has no instance ${index.value}`, `use 0 to ${party.size - 1}.`);
  return null;
}
