// A real rule as an obligation. A policy sees one effect with its step's claims and the state, and no earlier step.
// So a rule can be stated only where the program's text hands on, unchanged, what the rule reads.
import { type Call, Failure, type HandlerItem, partnerOf, printable } from '@poly-lang/core';
import { CALLER, type JudgedRule, type Tie } from '@poly-lang/gate';
import { evidenceText } from '@poly-lang/run/gate';
import {
  boundsText,
  emitsIn,
  handlerOf,
  handlersOf,
  isRebound,
  type MachineSource,
  nameFor,
  pathOf,
  type Stated,
  shapeAt,
  spelling,
  statementsIn,
} from './source.ts';

/** How a policy reads a value, when it is asked about an effect of one kind that this handler emitted. */
interface Reading {
  readonly kind: string;
  readonly input: string;
  readonly handler: HandlerItem;
}

const cannot = (why: string): Failure =>
  new Failure(`This rule cannot be stated as a policy rule: ${why}. Try \`--as property\`.`);

function effectOf({ machine }: MachineSource, { callee }: Call) {
  return machine.module.description.effects.filter(({ name }) => name === callee.text)[0];
}

const kindsOf = (source: MachineSource, handler: HandlerItem): string[] =>
  emitsIn(handler).map((call) => effectOf(source, call).kind);

const inPayloads = (source: MachineSource, handler: HandlerItem, path: string | undefined): Reading[] =>
  emitsIn(handler).flatMap((call) => {
    const { kind, params } = effectOf(source, call);
    return call.args.flatMap(({ name, value }, at) =>
      path !== undefined && pathOf(value) === path
        ? [{ kind, input: `effect.payload.${name?.text ?? params[at].name}`, handler }]
        : [],
    );
  });

/** A field into which only this handler writes anything but a constant, and only this value. */
function fieldWith(source: MachineSource, own: HandlerItem, place: string): string | undefined {
  const path = spelling(own, place);
  const writes = handlersOf(source).flatMap((handler) =>
    statementsIn(handler.body).flatMap((each) => {
      if (each.kind !== 'write' || each.value.kind === 'int' || pathOf(each.value) === 'none') return [];
      return [{ field: each.field.text, isIt: handler === own && path !== undefined && pathOf(each.value) === path }];
    }),
  );
  return writes.find(({ field }) => writes.every((write) => write.field !== field || write.isIt))?.field;
}

const stateInput = ({ machine }: MachineSource, field: string): string =>
  `machine(${JSON.stringify(machine.plan.name)}).${field}`;

/** In the effects of the step itself. */
function readingsAtStep(source: MachineSource, handler: HandlerItem, place: string): Reading[] {
  const field = fieldWith(source, handler, place);
  const input = place.startsWith('claims.') ? `step.${place}` : field && stateInput(source, field);
  const others = input ? kindsOf(source, handler).map((kind) => ({ kind, input, handler })) : [];
  return [...inPayloads(source, handler, spelling(handler, place)), ...others];
}

/** In the effects of later steps, to which a field takes it. */
function readingsLater(source: MachineSource, own: HandlerItem, place: string): Reading[] {
  const field = fieldWith(source, own, place);
  return handlersOf(source).flatMap((handler) => {
    if (field === undefined || isRebound(handler, field)) return [];
    return shapeAt(source, handler.action.text, `data.${field}`) ? [] : inPayloads(source, handler, field);
  });
}

function requirementsOf(source: MachineSource, rule: JudgedRule, tie: Tie): (Reading & { readonly holds: string })[] {
  const { a, b = a, value = '', people = [CALLER, CALLER] } = tie;
  const [first, second] = [handlerOf(source, a), handlerOf(source, b)];
  if (rule.kind === 'bounds') {
    const readings = first ? [...readingsAtStep(source, first, value), ...readingsLater(source, first, value)] : [];
    if (readings.length === 0) throw cannot(`a policy sees only effects, and none carries ${value} of ${a} unchanged`);
    const isConf = shapeAt(source, a, value)?.kind === 'conf';
    return readings.map((reading) => ({ ...reading, holds: boundsText(reading.input, rule, isConf) }));
  }
  if (rule.kind !== 'different-people')
    throw cannot(
      "it is about the order of one instance's steps. A policy sees no earlier step, and a monitor has one state for all instances",
    );
  const field = first && fieldWith(source, first, people[0]);
  if (!field) throw cannot(`a policy sees no earlier step, and no field keeps who did ${a}`);
  const readings = second ? readingsAtStep(source, second, people[1]) : [];
  if (readings.length === 0) throw cannot(`a policy sees only effects, and ${b} emits none that tells who did it`);
  return readings.map((reading) => ({ ...reading, holds: `${reading.input} != ${stateInput(source, field)}` }));
}

export function asPolicy(source: MachineSource, rule: JudgedRule, tie: Tie): Stated {
  const all = requirementsOf(source, rule, tie);
  const kinds = [...new Set(all.map(({ kind }) => kind))];
  const name = nameFor(rule, tie);
  const words = JSON.stringify(`${printable(rule.text)}: in ${evidenceText(rule)}.`);
  const obligations = kinds.flatMap((kind, at) => [
    '',
    `  obligation ${kinds.length > 1 ? `${name}-${at + 1}` : name} ${words} rule {`,
    `    when effect.kind == ${JSON.stringify(kind)} && effect.machine == ${JSON.stringify(source.machine.plan.name)}`,
    `    require ${all.filter((each) => each.kind === kind)[0].holds}`,
    '    else escalate',
    '  }',
  ]);
  const additions = [`policy ${name} {`, `  scope ${JSON.stringify(source.module)}`, ...obligations, '}'];
  const notes = kinds.flatMap((kind) => {
    const meant = all.filter((each) => each.kind === kind).map(({ handler }) => handler);
    const others = handlersOf(source).filter((each) => !meant.includes(each) && kindsOf(source, each).includes(kind));
    const names = others.map(({ action }) => action.text).join(', ');
    return others.length > 0 ? [`${kind} is also emitted by ${names}, and the obligation would hold there too.`] : [];
  });
  return {
    additions,
    text: [`module ${source.module}.advice`, '', ...additions, ''].join('\n'),
    path: partnerOf(source.path),
    notes,
  };
}
