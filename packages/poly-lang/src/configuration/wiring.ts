// What comes into a configuration from outside, and how much may be on its way inside.
import type { ConfigurationDecl, ConfigurationDescription, FairAction, FairMember } from '@poly-lang/core';
import { positionOf, report, reportOverLimit, type Unit } from '../types/scope.ts';
import { instanceName, type Party, resolvePath, WIDTH_MAX } from './instances.ts';

type Inputs = ConfigurationDescription['inputs'];

/** With the name of each, as a program would write it. Empty once it has been reported. */
function spread(
  unit: Unit,
  parties: readonly Party[],
  { instance, action: name }: ConfigurationDecl['inputs'][number],
): (Inputs[number] & { readonly text: string })[] {
  const found = resolvePath(unit, parties, instance);
  const machine = found?.party.machine;
  const action = machine ? positionOf(unit, name, `action of \`${machine.name}\` called`, machine.actions) : -1;
  if (!found || action < 0) return [];
  const { party, indexes } = found;
  return indexes.map((at) => ({ instance: party.first + at, action, text: `${instanceName(party, at)}.${name.text}` }));
}

export function inputsOf(unit: Unit, parties: readonly Party[], decl: ConfigurationDecl): Inputs {
  const all = decl.inputs.flatMap((input) => spread(unit, parties, input));
  return [...new Map(all.map(({ text, ...input }) => [text, input])).values()];
}

export function transitOf(unit: Unit, { name, transits }: ConfigurationDecl): number {
  const [transit, second] = transits;
  if (!transit) {
    const hint = 'say how many messages may be on their way at once, as in `bounds { transit 4 }`.';
    report(unit, 'PL5303', name, `the configuration \`${name.text}\` has no bounds`, hint);
    return 0;
  }
  if (second) report(unit, 'PL1002', second, '`bounds` appears twice', 'remove one of them.');
  if (transit.value < 0) report(unit, 'PL1201', transit, '`transit` cannot be below 0', 'make it 0 or more.');
  if (transit.value > WIDTH_MAX)
    reportOverLimit(unit, transit, '`transit`', WIDTH_MAX, 'start low: the check says when more is needed.');
  return transit.value;
}

/** One group of `under fair`, or one for each index where it has a `g[*]`. */
export function fairGroupsOf(
  unit: Unit,
  parties: readonly Party[],
  inputs: Inputs,
  group: readonly FairAction[],
): FairMember[][] {
  const members = group.map(({ instance, action, perData }) => {
    if (!instance) {
      const hint = `name the instance too, as in \`${parties[0]?.name}${parties[0]?.isGroup ? '[*]' : ''}.${action.text}\`. Deliveries are always fair.`;
      report(
        unit,
        'PL1001',
        action,
        `in a configuration, \`fair\` names inputs, and \`${action.text}\` is not one`,
        hint,
      );
    }
    const each = (instance ? spread(unit, parties, { instance, action }) : []).map((named): FairMember => {
      const position = inputs.findIndex((input) => input.instance === named.instance && input.action === named.action);
      if (position < 0)
        report(
          unit,
          'PL1001',
          action,
          `\`${named.text}\` is not an input`,
          'list it in `inputs`. Deliveries are always fair.',
        );
      return { action: position, perData };
    });
    return { each, isSpread: instance?.index === '*' };
  });
  const count = Math.max(1, ...members.map(({ each }) => each.length));
  return Array.from({ length: count }, (_, at) =>
    members.flatMap(({ each, isSpread }) => (isSpread ? each.slice(at, at + 1) : each)),
  );
}
