// What a proof leaves out, and what it takes for granted of the world outside.
import {
  type Check,
  type Place,
  type PropertyDescription,
  type Reliance,
  type Shape,
  showDomain,
} from '@poly-lang/core';
import type { TypedConfiguration, TypedMachine } from '@poly-lang/lang';

const DOMAIN_LENGTH_MAX = 120;

/** False where it is plain that the `check` leaves out no value of the type. */
function narrows(shape: Shape, check: Check): boolean {
  const size = check.kind === 'range' ? check.max - check.min + 1 : check.values.length;
  if (shape.kind === 'int') return !shape.quantity && !(shape.bounds && shape.bounds.max - shape.bounds.min < size);
  if (shape.kind !== 'union') return shape.kind !== 'bool' || size < 2;
  return size < shape.constructors.length || shape.constructors.some(({ fields }) => fields.length > 0);
}

function narrowedIn({ name, shape }: Place): Reliance[] {
  const check = 'check' in shape ? shape.check : null;
  if (check) {
    if (!narrows(shape, check)) return [];
    const whole = showDomain(shape, 'domain');
    const domain = whole.length > DOMAIN_LENGTH_MAX ? 'its `check` list' : whole;
    const fate = check.disclosed ? 'is let in at run time, and the proof does not cover it' : 'is rejected at run time';
    return [{ kind: 'domain', subject: name, message: `${name} outside ${domain} ${fate}` }];
  }
  if (shape.kind === 'map') return narrowedIn({ name: `${name}[…]`, shape: shape.entry });
  const parts =
    shape.kind === 'record'
      ? shape.fields
      : shape.kind === 'union'
        ? shape.constructors.flatMap(({ fields }) => fields)
        : [];
  return parts.flatMap((part) => narrowedIn({ ...part, name: `${name}.${part.name}` }));
}

function armedIn(node: unknown): number[] {
  if (Array.isArray(node)) return node.flatMap(armedIn);
  const { kind, action, consequent, alternate, arms, body } = Object(node);
  return kind === 'after' ? [action] : [consequent, alternate, arms, body].filter(Array.isArray).flatMap(armedIn);
}

/** The runtime itself offers completions and timer actions. */
const isFromOutside = ({ description, handlers }: TypedMachine, action: number): boolean =>
  !description.effects.some(({ completions }) => completions.some((each) => each.action === action)) &&
  !armedIn(handlers).includes(action);

interface Named {
  readonly name: string;
  readonly isOutside: boolean;
}

/** `named` tells what a member of `fair` is. */
function fairnessIn(properties: readonly PropertyDescription[], named: (action: number) => Named): Reliance[] {
  return properties.flatMap((property) =>
    (property.kind === 'liveness' ? property.fair : []).flatMap((group) =>
      [true, false].flatMap((isOutside): Reliance[] => {
        const members = group
          .map(({ action, perData }) => ({ ...named(action), perData }))
          .filter((each) => each.isOutside === isOutside);
        const names = [...new Set(members.map(({ name, perData }) => (perData ? `${name}(*)` : name)))];
        const deed = isOutside ? 'is offered again until it is accepted' : 'arrives wherever it would be accepted';
        const message = `${names.join(' or ')} ${deed}, for ${property.name}`;
        return names.length > 0
          ? [{ kind: isOutside ? 'fairness' : 'arrival', subject: names.join(' | '), message }]
          : [];
      }),
    ),
  );
}

/** The quantities that become plain integers where a program can go on to read them, as it cannot an effect's payload. */
function loosenedIn(node: unknown, found: Set<string>): Set<string> {
  if (typeof node !== 'object' || node === null) return found;
  const { kind, passed } = node as { kind?: string; passed?: string };
  if (passed) found.add(passed);
  if (kind !== 'emit')
    for (const [key, part] of Object.entries(node)) if (key !== 'type' && key !== 'span') loosenedIn(part, found);
  return found;
}

const looseQuantities = ({ handlers }: TypedMachine): Reliance[] =>
  [...loosenedIn(handlers, new Set())].map((subject) => ({
    kind: 'quantity',
    subject,
    message: `${subject} is passed into a plain integer, where only the least of each stretch was tried; keep it a quantity for an exact proof`,
  }));

/** No deadlock shows it, since the check offers the `ok` action whether or not the target would. */
const unheardFailures = ({ description: { effects, actions } }: TypedMachine): Reliance[] =>
  effects.flatMap(({ name, completions }) => {
    const [ok, failed] = ['ok', 'failed'].map((wanted) => completions.find(({ outcome }) => outcome === wanted));
    if (!ok || failed) return [];
    const subject = actions[ok.action].name;
    const message = `${name} never fails and is never denied: with no \`failed ->\`, nothing would come in place of ${subject}`;
    return [{ kind: 'arrival', subject, message }];
  });

const onceEach = (reliances: readonly Reliance[]): Reliance[] => [
  ...new Map(reliances.map((each) => [each.message, each])).values(),
];

function domainsOf({ description }: TypedMachine, action: number, prefix = ''): Reliance[] {
  const { name, params, claims, handled } = description.actions[action];
  const places = handled ? [...params, ...(claims ?? [])] : [];
  return places.flatMap((place) => narrowedIn({ ...place, name: `${prefix}${name}.${place.name}` }));
}

export function machineRestsOn(machine: TypedMachine): Reliance[] {
  const { actions, properties } = machine.description;
  return onceEach([
    ...actions.flatMap((_, action) => domainsOf(machine, action)),
    ...looseQuantities(machine),
    ...unheardFailures(machine),
    ...fairnessIn(properties, (action) => ({ name: actions[action].name, isOutside: isFromOutside(machine, action) })),
  ]);
}

export function configurationRestsOn({ description, instances }: TypedConfiguration): Reliance[] {
  const { inputs, properties } = description;
  const used = [...new Set(instances.map(({ machine }) => machine))].filter(({ name }) => name.includes('.'));
  const fairInputs = new Set(
    properties.flatMap((each) => (each.kind === 'liveness' ? each.fair.flat() : [])).map(({ action }) => action),
  );
  const prefixOf = (instance: number): string => {
    const { group } = instances[instance];
    return group === null ? `${description.instances[instance].name}.` : `${group}[*].`;
  };
  const named = (input: number): Named => {
    const { instance, action } = inputs[input];
    const { machine, group } = instances[instance];
    const size = instances.filter((other) => other.group === group).length;
    const alike = [...fairInputs].filter(
      (at) => inputs[at].action === action && instances[inputs[at].instance].group === group,
    );
    const prefix = alike.length === size ? prefixOf(instance) : `${description.instances[instance].name}.`;
    return { name: prefix + machine.description.actions[action].name, isOutside: isFromOutside(machine, action) };
  };
  return onceEach([
    ...inputs.flatMap(({ instance, action }) => domainsOf(instances[instance].machine, action, prefixOf(instance))),
    ...used.flatMap(looseQuantities),
    ...used.map(
      ({ name }): Reliance => ({
        kind: 'module',
        subject: name,
        message: `${name} passes its own check, which is made with the file that declares it`,
      }),
    ),
    ...fairnessIn(properties, named),
  ]);
}
