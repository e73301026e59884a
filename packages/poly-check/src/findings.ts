// What each broken or untested property is told as.
import {
  type PathRule,
  type Problem,
  type PropertyDescription,
  showCount,
  showDomain,
  showValue,
} from '@poly-lang/core';
import type { TypedMachine } from '@poly-lang/lang';
import type { Escape } from './machine/escapes.ts';
import type { Liveness } from './properties/liveness.ts';
import type { PathCase, PathProperty } from './properties/runs.ts';
import type { Sign } from './properties/safety.ts';

function aboutProperty(
  { description, spans }: TypedMachine,
  property: number,
): Pick<Problem, 'span' | 'subject'> & { subject: string } {
  return { span: spans.properties[property], subject: description.properties[property].name };
}

/** `departure` is that of the run's last step. */
export function signFinding(machine: TypedMachine, { kind, of }: Sign, departure: Escape | undefined): Problem {
  const { description, spans } = machine;
  if (kind === 'broken') return brokenProperty(machine, of);
  if (kind === 'deadlock') {
    return {
      code: 'PL3201',
      span: spans.machine,
      subject: machine.name,
      message: `${machine.name} can get stuck: this state is not terminal and accepts nothing`,
      hint: 'give the state a way out, or name it in `terminal`. A `service machine` may wait for ever.',
    };
  }
  const about = { span: spans.actions[of], subject: description.actions[of].name };
  if (kind === 'idle' || !departure) {
    return {
      ...about,
      code: 'PL4002',
      message: `${about.subject} emits or arms something and leaves the state as it was, so a repeated request does it twice`,
      hint: 'record in the state that it has been done, and reject the repeat.',
    };
  }
  return escapeFinding(about, departure);
}

export function escapeFinding(about: Pick<Problem, 'span' | 'subject'>, departure: Escape): Problem {
  const { from: kind, part } = departure;
  const { name, shape, value } = part;
  const message = `${about.subject} sets ${name} to ${showValue(shape, value)}, outside its ${kind === 'type' ? 'type' : '`check` domain'} ${showDomain(shape, departure.from)}`;
  return kind === 'type'
    ? { ...about, code: 'PL3102', message, hint: 'reject the step with a `require` before it, or widen the type.' }
    : {
        ...about,
        code: 'PL3901',
        message,
        hint: 'nothing beyond this step was explored. Widen the `check` domain, or bound the value with a `require`.',
      };
}

export function brokenProperty(machine: TypedMachine, position: number): Problem {
  const about = aboutProperty(machine, position);
  const property = machine.description.properties[position];
  const hint = 'find the first step here that should not be accepted as it is, and change its handler.';
  if (property.kind === 'invariant')
    return { ...about, code: 'PL3001', message: `${about.subject} is broken: it is false in the last state`, hint };
  if (property.kind === 'never') {
    const { name } = machine.description.effects[property.effect];
    return { ...about, code: 'PL3002', message: `${about.subject} is broken: the last step emits ${name}`, hint };
  }
  const message = `${about.subject} is broken: it is false of the last step`;
  if (property.kind === 'step') return { ...about, code: 'PL3002', message, hint };
  return {
    ...about,
    code: 'PL3003',
    message,
    hint: 'the first guard or `require` that fails gives the reason; check their order.',
  };
}

export function pathFinding(
  machine: TypedMachine,
  position: number,
  { per }: PathProperty,
  { rule, value }: PathCase,
): Problem {
  const about = aboutProperty(machine, position);
  const kind = rule.kind === 'count' ? rule.effectKind : rule.later;
  const effect = machine.description.effects.find((each) => each.kind === kind);
  const shape = effect?.params.find(({ name }) => name === per)?.shape;
  const forWhom = shape && value !== undefined ? ` for ${per} ${showValue(shape, value)}` : '';
  if (rule.kind === 'before') {
    const message = `${about.subject} is broken: ${kind} is emitted${forWhom} with no ${rule.earlier} before it`;
    return {
      ...about,
      code: 'PL4001',
      message,
      hint: `accept the last step only in a state that ${rule.earlier} has led to.`,
    };
  }
  const times = ['once', 'twice'][rule.limit] ?? showCount(rule.limit + 1, 'time');
  const cause = effect?.idempotence ? 'an idempotency key stops a retry, not a second request. ' : '';
  const cure =
    per && rule.limit > 0
      ? `Add \`once per ${per}\` to the effect.`
      : 'Record each one in the state, and reject the step that goes over.';
  const message = `${about.subject} is broken: ${rule.limit < 0 ? 'no count is below 0' : `${kind} is emitted ${times}${forWhom}`}`;
  return { ...about, code: 'PL4001', message, hint: cause + (cause ? cure : cure[0].toLowerCase() + cure.slice(1)) };
}

export function livenessFinding(
  machine: TypedMachine,
  position: number,
  { fair }: Liveness,
  which: number,
  pauses: boolean,
): Problem {
  const about = aboutProperty(machine, position);
  const probed = machine.description.properties
    .slice(0, position)
    .filter(({ kind }) => ['invariant', 'reachable', 'never', 'liveness'].includes(kind));
  const { cases } = machine.stateProbes[probed.length];
  const forWhom = cases ? ` for the case ${showValue(cases.binder.type, cases.over.min + which)}` : '';
  const how = pauses ? 'stop here for ever' : 'repeat this loop for ever';
  const hint = !pauses
    ? 'fairness forces only an action that stays enabled all round the loop, and `A(*)` is fair to each value apart.'
    : fair.length > 0
      ? 'no action named in `fair` is accepted in the last state. Name the one that must happen, or give the state a way on.'
      : 'a run may pause in any state. Name the actions that must happen with `under fair { … }`.';
  return {
    ...about,
    code: 'PL3301',
    message: `${about.subject} is broken${forWhom}: a fair run can ${how}, short of its goal`,
    hint,
  };
}

export function unreachedFinding(machine: TypedMachine, position: number): Problem {
  const about = aboutProperty(machine, position);
  const hint =
    'a guard is too strict, a step that leads there is missing, or a `check` domain lacks the value that it needs.';
  return { ...about, code: 'PL3004', message: `${about.subject} is broken: no reachable state satisfies it`, hint };
}

export function lostCompletionFinding(
  machine: TypedMachine,
  property: number,
  effect: number,
  action: number,
): Problem {
  const { actions, effects } = machine.description;
  const { span, subject: name } = aboutProperty(machine, property);
  const subject = actions[action].name;
  return {
    code: 'PL5409',
    span,
    subject,
    message: `${name} relies on ${subject} arriving, but the last state rejects it while ${effects[effect].name} awaits an answer`,
    hint: `a completion arrives once, so a rejected one is lost. Accept ${subject} there, or reject the step that leads there.`,
  };
}

/** Why the property was never put to the test, if it was not. */
function untested(
  property: PropertyDescription,
  tested: boolean,
  isEmitted: (kind: string | number) => boolean,
): string | null {
  const idle = (rule: PathRule): string[] => {
    const kind = rule.kind === 'before' ? rule.later : rule.limit > 0 ? rule.effectKind : null;
    return kind === null || isEmitted(kind) ? [] : [`${kind} is never emitted`];
  };
  switch (property.kind) {
    case 'path':
      return property.rules.flatMap(idle)[0] ?? null;
    case 'never':
      return !tested
        ? 'its `while` is never true'
        : isEmitted(property.effect)
          ? null
          : 'its effect is never emitted at all';
    case 'liveness':
      return tested ? null : 'the left of its `leads to` is never true';
    default:
      return tested ? null : 'the left of its `implies` is never true';
  }
}

export function vacuity(
  machine: TypedMachine,
  position: number,
  tested: boolean,
  emitted: ReadonlySet<number>,
): Problem | null {
  const { properties, effects } = machine.description;
  const isEmitted = (which: string | number): boolean =>
    [...emitted].some((effect) => effect === which || effects[effect].kind === which);
  const why = untested(properties[position], tested, isEmitted);
  const about = aboutProperty(machine, position);
  const hint =
    'it holds only because it is never put to the test. Mend the property, or the machine that should get there.';
  return why === null ? null : { ...about, code: 'PL3902', message: `${about.subject} is vacuous: ${why}`, hint };
}
