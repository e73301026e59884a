// Ties a rule, which is in a log's names, to a machine. What the names do not settle is asked for, and never guessed.
import type { ActionDescription, MachineDescription } from '@poly-lang/core';
import { CALLER, type JudgedRule, numbersIn, peopleIn, placesIn, type Tie, whyUntied } from '@poly-lang/gate';
import { loosely, marked, parameterName, quoted, sentenceOf } from '@poly-lang/mine/shared';
import { shellWord } from '@poly-lang/pins/text';
import { noSuch, RuntimeError } from '@poly-lang/run';
import { badRequest, refuseUnlessAmong } from '../people/names.ts';
import type { TieOptions } from './calls.ts';
import type { MinedRules } from './rules-file.ts';

export interface Tying extends TieOptions {
  readonly rule: JudgedRule;
  readonly mined: MinedRules | undefined;
}

const only = <Item>(items: readonly Item[]): Item | undefined => (items.length === 1 ? items[0] : undefined);
const activitiesOf = (rule: JudgedRule): string[] => ('b' in rule ? [rule.a, rule.b] : [rule.a]);
const lastPart = (path: string): string => path.replace(/^.*[.:]/s, '');

function actionFor(
  activity: string,
  { name, actions }: MachineDescription,
  { actions: given = {}, mined }: Tying,
): ActionDescription {
  const named = (wanted: string | undefined) => actions.find((action) => action.name === wanted?.normalize());
  const names = actions.map((action) => action.name);
  if (Object.hasOwn(given, activity)) {
    const action = named(String(given[activity]));
    if (action) return action;
    throw badRequest(`${name} has no action ${noSuch(given[activity], names)}`);
  }
  const alike = actions.filter((action) => loosely(action.name) === loosely(activity));
  const action = named(activity) ?? named(mined?.actions.get(activity)) ?? only(alike);
  if (action) return action;
  throw badRequest(
    `The log's activity ${quoted(activity)} is no action of ${name}. Say which it is, with \`--action ${shellWord(`${activity}=ACTION`)}\`, from: ${names.join(', ')}.`,
  );
}

function placeNamed(what: string, action: ActionDescription, paths: readonly string[], given: unknown): string {
  const text = String(given).normalize();
  const path = [text, `data.${text}`, `claims.${text}`].find((each) => paths.includes(each));
  if (path !== undefined) return path;
  throw badRequest(`${action.name} has no ${what} ${noSuch(given, paths)}`);
}

function valueFor(field: string, action: ActionDescription, given: string | undefined): string {
  const paths = numbersIn(action);
  if (given !== undefined) return placeNamed('number', action, paths, given);
  const exact = [marked(parameterName(field), field), field, parameterName(field)].map((name) => `data.${name}`);
  const path =
    [field, ...exact].find((each) => paths.includes(each)) ??
    only(paths.filter((each) => loosely(lastPart(each)) === loosely(lastPart(field))));
  if (path !== undefined) return path;
  const fix =
    paths.length > 0
      ? `Say which it is, with \`--value\`, from: ${paths.join(', ')}.`
      : 'Give the action a parameter for it first.';
  throw badRequest(`The log's field ${quoted(field)} is no number of ${action.name}. ${fix}`);
}

function peopleFor(pair: readonly ActionDescription[], given: TieOptions['people'] = {}): [string, string] {
  const names = pair.map(({ name }) => name);
  const told = new Map(typeof given === 'string' ? names.map((name) => [name, given]) : Object.entries(given));
  for (const name of told.keys()) refuseUnlessAmong('The rule is not about the action', name, names);
  const [a, b] = pair.map((action) => {
    if (told.has(action.name)) return placeNamed('person', action, peopleIn(action), told.get(action.name));
    const principals = placesIn(action).flatMap(({ name, shape }) =>
      shape.kind === 'identity' && shape.type === 'Principal' ? [name] : [],
    );
    const claims = principals.filter((path) => path.startsWith('claims.'));
    return principals.length === 0 ? CALLER : (claims.find((path) => path === 'claims.id') ?? only(claims));
  });
  // A key's name and a claim are seldom the same text for one person, so the rule would always seem to be kept.
  if (a !== undefined && b !== undefined && (told.size > 0 || (a === CALLER) === (b === CALLER))) return [a, b];
  const choices = pair.map((action) => `${action.name} has ${peopleIn(action).join(', ')}`).join('; ');
  throw badRequest(`Say who does each action, with \`--person ACTION=PLACE\`: ${choices}.`);
}

/** Throws `RuntimeError`. */
export function tieTo(machine: MachineDescription, tying: Tying): Tie {
  const { rule } = tying;
  const actions = activitiesOf(rule).map((activity) => actionFor(activity, machine, tying));
  const tie: Tie = {
    a: actions[0].name,
    ...('b' in rule && { b: actions[1].name }),
    ...(rule.kind === 'bounds' && { value: valueFor(rule.field, actions[0], tying.value) }),
    ...(rule.kind === 'different-people' && { people: peopleFor(actions, tying.people) }),
  };
  const flaw = whyUntied(rule, tie, machine);
  if (flaw) throw badRequest(`The rule does not fit: ${flaw}. Tie each activity to its own, with \`--action\`.`);
  return tie;
}

export function refuseStrayOptions({ rule, actions = {}, value, people }: Tying): void {
  for (const activity of Object.keys(actions))
    refuseUnlessAmong('The rule has no activity', activity, activitiesOf(rule));
  if (value !== undefined && rule.kind !== 'bounds') throw badRequest('Only a `bounds` rule takes `--value`.');
  if (people !== undefined && rule.kind !== 'different-people')
    throw badRequest('Only a `different-people` rule takes `--person`.');
}

/** With or without its module. */
export function machineCalled(given: unknown, names: readonly string[]): string {
  const name = names.find((each) => each === given) ?? only(names.filter((each) => each.endsWith(`.${given}`)));
  if (name !== undefined) return name;
  throw badRequest(`There is no machine ${noSuch(given, names)}`);
}

export function machineThatFits(machines: readonly MachineDescription[], tying: Tying): string {
  const fitting = machines.filter((machine) => {
    try {
      return activitiesOf(tying.rule).every((activity) => actionFor(activity, machine, tying));
    } catch (error) {
      if (error instanceof RuntimeError) return false;
      throw error;
    }
  });
  const machine = only(machines) ?? only(fitting);
  if (machine) return machine.name;
  const names = (fitting.length > 0 ? fitting : machines).map(({ name }) => name).join(', ');
  const why = fitting.length > 0 ? 'Several machines have' : 'No machine has';
  throw badRequest(`${why} actions named as the rule's activities are. Name one with \`--machine\`, from: ${names}.`);
}

/** The rule in the machine's names. */
export function tiedText(rule: JudgedRule, { a, b = a, value = '', people }: Tie): string {
  const sentence = sentenceOf(
    rule.kind === 'bounds' ? { ...rule, a, field: value } : 'b' in rule ? { ...rule, a, b } : { ...rule, a },
  );
  return people ? `${sentence} (${people[0]} of ${a}, ${people[1]} of ${b})` : sentence;
}
