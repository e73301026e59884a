// The view: lines of text for a state representation.
import { describeIntent } from '@poly-lang/check';
import { clipped, showCount, showNumber, showPlaces, showValue, verdictOf } from '@poly-lang/core';
import { type Paint, padding, renderWitness, UNSOLICITED, widthOf } from '@poly-lang/report';
import type { Break } from './breaks.ts';
import { formOf } from './intents.ts';
import type { Representation } from './loop.ts';
import { inputMoves } from './moves.ts';
import { whyRefused } from './refusals.ts';
import type { Replay } from './replay.ts';
import { isUnsolicited, type Moment } from './run.ts';
import type { System } from './system.ts';
import { actionName, showMove, witnessStep } from './witness.ts';
import { isAccepted, type Move, type World } from './world.ts';

/** Moves shown for each action after a step, and in all when they are asked for. */
const [GLANCE_MOVES_MAX, LISTED_MOVES_MAX] = [6, 200];
const [LINE_LENGTH_MAX, STATE_WIDTH_MAX] = [400, 100];

const section = (title: string, lines: readonly string[], paint: Paint): string[] =>
  lines.length > 0 ? [paint(title, 'faint'), ...lines.map((line) => `  ${line}`)] : [];

function grouped<Each>(items: readonly Each[], keyOf: (item: Each) => string): Each[][] {
  const groups = new Map<string, Each[]>();
  for (const item of items) groups.get(keyOf(item))?.push(item) ?? groups.set(keyOf(item), [item]);
  return [...groups.values()];
}

const actionOf = (system: System, { member, offer }: Move): string => actionName(system, member, offer.action);

export function breakLine({ code, message }: Break, paint: Paint): string {
  return `${paint(code, verdictOf(code) === 'FINDINGS' ? 'red' : 'yellow')} ${paint(message, 'bold')}`;
}

export function stateLines({ members }: System, { world, pending }: Moment, paint: Paint): string[] {
  const states = members.flatMap(({ name, description: { fields }, reference }, at) => {
    const state = world.states[at];
    const mark = reference.isTerminal(state) ? '  (terminal)' : '';
    const whole = showPlaces(fields, state);
    if (name !== null) return `${name} { ${whole} }${mark}`;
    if (whole.length <= STATE_WIDTH_MAX) return whole + mark;
    return fields.map(
      (field, each) => `${field.name}: ${showValue(field.shape, state[each])}${each === 0 ? mark : ''}`,
    );
  });
  const awaited = members.flatMap(({ name, module }, at) =>
    [...pending[at].values()].map(({ request, count }) => {
      const text = describeIntent(module, formOf(module, request), request).replace(/^\S+ /, '');
      return paint(`${name === null ? '' : `${name}: `}${text}${count > 1 ? `, ${count} times` : ''}`, 'cyan');
    }),
  );
  return [
    ...section(
      'state',
      states.map((line) => paint(line)),
      paint,
    ),
    ...section('awaiting', awaited, paint),
  ];
}

/** The enabled moves that `isWanted`, under the numbers that they have among all. */
export function numberedLines(
  system: System,
  { now, enabled }: Representation,
  paint: Paint,
  isWanted?: (move: Move) => boolean,
): string[] {
  const numbered = enabled().map((move, at) => ({ move, number: at + 1 }));
  const width = String(numbered.length).length;
  const groups = isWanted
    ? [numbered.filter(({ move }) => isWanted(move))]
    : grouped(numbered, ({ move }) => `${move.isDelivery} ${actionOf(system, move)}`);
  const max = isWanted ? LISTED_MOVES_MAX : GLANCE_MOVES_MAX;
  return groups.flatMap((group) => {
    const lines = group.slice(0, group.length > max ? max - 1 : max).map(({ move, number }) => {
      const refusal = whyRefused(system, now.world, move);
      const note = refusal ? `will be ${refusal}` : isUnsolicited(system, now, move) && UNSOLICITED;
      const text = paint(clipped(showMove(system, move), LINE_LENGTH_MAX));
      return `${paint(String(number).padStart(width), 'bold')}  ${text}${note ? paint(`   ← ${note}`, 'faint') : ''}`;
    });
    const left = group.length - lines.length;
    if (left === 0) return lines;
    const how = isWanted ? 'give some values to narrow them' : `\`list ${actionOf(system, group[0].move)}\` shows them`;
    return [...lines, paint(`${' '.repeat(width)}  … ${showNumber(left)} more; ${how}`, 'faint')];
  });
}

/** One line for each action and cause, however many values meet it. */
export function refusalLines(system: System, world: World, moves: readonly Move[], paint: Paint): string[] {
  const rows = grouped(moves, (move) => actionOf(system, move)).flatMap((offered) => {
    const refused = offered.flatMap((move) => {
      const why = whyRefused(system, world, move);
      return why ? { move, why } : [];
    });
    return grouped(refused, ({ why }) => why).map((alike) => {
      const [{ move, why }] = alike;
      const others = alike.length > 1 ? ` and ${showNumber(alike.length - 1)} more` : '';
      const isAll = alike.length === offered.length;
      return { who: isAll ? actionOf(system, move) : showMove(system, move) + others, why };
    });
  });
  const width = rows.reduce((most, { who }) => Math.max(most, widthOf(who)), 0);
  return rows.map(
    ({ who, why }) => `${paint(who)}${padding(who, width)}  ${paint(clipped(why, LINE_LENGTH_MAX), 'faint')}`,
  );
}

export function overview(system: System, shown: Representation, paint: Paint): string[] {
  const { world } = shown.now;
  const offered = system.inputs.map((input) => inputMoves(system, world, input));
  const shut = offered.filter((moves) => !moves.some((move) => isAccepted(system, world, move))).flat();
  const enabled = numberedLines(system, shown, paint);
  return [
    ...stateLines(system, shown.now, paint),
    ...section('enabled', enabled.length > 0 ? enabled : ['nothing'], paint),
    ...section('not enabled', refusalLines(system, world, shut, paint), paint),
  ];
}

/** What came of the step that led to the moment. `isKept` says whether it is now part of the run. */
export function stepLines(system: System, { last, length, breaks }: Moment, isKept: boolean, paint: Paint): string[] {
  if (!last) return breaks.map((each) => breakLine(each, paint));
  const { text, unsolicited } = witnessStep(system, last);
  const refusal = whyRefused(system, last.before, last.move);
  const changes = text.changes.length > 0 ? text.changes : ['no change'];
  const note = unsolicited && isKept ? paint(`   ← ${UNSOLICITED}`, 'yellow') : '';
  return [
    paint(isKept ? `step ${length}: ${text.offer}` : text.offer, 'bold') + note,
    ...(refusal ? [paint(refusal, 'yellow')] : changes.map((change) => paint(change))).map((line) => `  ${line}`),
    ...text.intents.map((intent) => `  ${paint(intent, 'cyan')}`),
    ...breaks.map((each) => breakLine(each, paint)),
  ];
}

export function replayLines(
  { machine, file, code, subject, outcome, breaks, parts, witness }: Replay,
  paint: Paint,
): string[] {
  const title = code ? `${[code, subject].filter(Boolean).join(' ')} in ${machine}` : machine;
  const at = (step: number): string => (step === 0 ? 'at the start' : `at step ${showNumber(step)}`);
  const harmless = `allowed in full, ${showCount(witness.steps.length, 'step')}, and it breaks nothing`;
  return [
    `${paint(title, 'bold')} ${paint(`(${file})`, 'faint')}`,
    ...renderWitness(witness, undefined, paint).map((line) => `  ${line}`),
    '',
    ...breaks.map((each) => `  ${at(each.step)}: ${breakLine(each, paint)}`),
    ...(parts ? [`  ${paint(`parts ${at(parts.step)}:`, 'green')} ${paint(parts.message)}`] : []),
    ...(outcome === 'harmless' ? [`  ${paint(harmless, 'green')}`] : []),
  ];
}
