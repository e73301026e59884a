// What a certificate records of a check, and of the Poly that made it.
import { join } from 'node:path';
import type { CheckedSource } from '@poly-lang/check/build';
import {
  type CheckResult,
  type ConfigurationDecl,
  type EffectPlan,
  Failure,
  type Item,
  type MachineDescription,
  type Manifest,
  type Module,
  type Place,
  type PolicyItem,
  type Property,
  type Shape,
  showDomain,
  showDuration,
} from '@poly-lang/core';
import { type Fields, fieldsAt, listAt, namesIn, readJson, targetOf, textAt } from '@poly-lang/pins/files';
import { installRoot } from '@poly-lang/pins/root';
import type { CertificateBody, CheckRecord, Premise } from '@poly-lang/trust';
import { machineDecl } from './declared.ts';
import { policyDecls } from './policies.ts';
import { propertyDigest } from './property-digest.ts';

type Configuration = CheckedSource['configurations'][number];

const NO_PROPERTY: ReadonlySet<string> = new Set(['def', 'terminal', 'guard', 'action', 'handler', 'effect']);

const isProperty = (item: Item): item is Property => !NO_PROPERTY.has(item.kind);

const digestsOf = (parsed: Module, items: readonly Item[]): [name: string, digest: string][] =>
  items.filter(isProperty).map((property) => [property.name.text, propertyDigest(parsed, items, property)]);

const placesDomains = (prefix: string, places: readonly Place[]): CheckRecord['domains'] =>
  places.flatMap(({ name, shape }) => domainsOf(prefix + name, shape));

function domainsOf(name: string, shape: Shape): CheckRecord['domains'] {
  const one = (domain: string): CheckRecord['domains'] => [{ name, domain }];
  if (shape.kind === 'map') return domainsOf(`${name}[*]`, shape.entry);
  if (shape.kind === 'conf') return one(`{ ${shape.points.map((point) => point / 1000).join(', ')} }`);
  if (shape.kind === 'identity') return one(`${shape.type}, by ${shape.standIns} stand-ins`);
  if (shape.check || shape.kind === 'int' || shape.kind === 'string') return one(showDomain(shape, 'domain'));
  if (shape.kind === 'bool') return one('bool');
  if (shape.kind === 'record') return placesDomains(`${name}.`, shape.fields);
  return [
    ...one(shape.constructors.map((each) => each.name).join(' | ')),
    ...shape.constructors.flatMap((each) => placesDomains(`${name}.${each.name}.`, each.fields)),
  ];
}

const machineDomains = ({ fields, actions }: MachineDescription): CheckRecord['domains'] => [
  ...placesDomains('', fields),
  ...actions.flatMap(({ name, params, claims }) => [
    ...placesDomains(`${name}.`, params),
    ...placesDomains(`${name} by `, claims ?? []),
  ]),
];

export function checkRecords({ checked }: CheckResult, sources: readonly CheckedSource[]): CheckRecord[] {
  function record(
    name: string,
    digests: readonly (readonly [name: string, digest: string])[],
    rest: Pick<CheckRecord, 'service' | 'domains'>,
  ): CheckRecord {
    const [{ kind, states, transitions, validated, properties }] = checked.filter((each) => each.name === name);
    const statuses = new Map(properties.map((property) => [property.name, property.status]));
    const recorded = digests.map(([name, digest]) => ({ name, status: statuses.get(name) ?? 'unknown', digest }));
    return { name, kind, states, transitions, validated, ...rest, properties: recorded };
  }
  const ofPolicies = sources.flatMap((source) => {
    const decls = [...source.parsed.decls, ...(source.policies?.program.decls ?? [])];
    return policyDecls(source).map(({ name, decl: { items, scope } }) => {
      const digestOf = (item: PolicyItem): string => propertyDigest({ decls }, [], { ...item, scope: scope.value });
      const digests = items.map((item) => [item.name.text, digestOf(item)] as const);
      return record(name, digests, { service: false, domains: [] });
    });
  });
  const ofPrograms = sources.flatMap(({ parsed, machines, configurations }) => [
    ...machines.map(({ machine: { name, description } }) =>
      record(description.name, digestsOf(parsed, machineDecl(parsed, name).items), {
        service: description.service,
        domains: machineDomains(description),
      }),
    ),
    ...configurations.map(({ name, description }) => {
      const decl = parsed.decls.find((each) => each.kind === 'configuration' && each.name.text === name);
      const domains = [{ name: 'transit', domain: `0..${description.transit}` }];
      return record(description.name, digestsOf(parsed, (decl as ConfigurationDecl).properties), {
        service: false,
        domains,
      });
    }),
  ]);
  return [...ofPrograms, ...ofPolicies];
}

/** What `poly.json` lets a caller dispatch to some instance of a configuration, and its check never offered there. */
function besideInputs({ description, instances }: Configuration, { machines }: Manifest): string[] {
  const names = instances.flatMap(({ machine: { description: machine } }, instance) => {
    const open = Object.values(machines.find(({ name }) => name === machine.name)?.callable ?? {}).flat();
    const inputs = description.inputs.filter((input) => input.instance === instance).map(({ action }) => action);
    return machine.actions
      .filter(({ name }, action) => open.includes(name) && !inputs.includes(action))
      .map(({ name }) => `${machine.name}.${name}`);
  });
  return [...new Set(names)];
}

function wiringPremise(configuration: Configuration, manifest: Manifest): Premise {
  const { name } = configuration.description;
  const beside = besideInputs(configuration, manifest);
  const proviso =
    beside.length > 0
      ? `, and while callers keep to its inputs: \`callers\` in poly.json also lets them dispatch ${beside.join(', ')}`
      : '';
  const message = `the properties of ${name} hold only of a deployment that is wired like it${proviso}`;
  return { kind: 'wiring', machine: name, subject: name, message };
}

/** The machine acts on these, and a `failed` releases its claim, on the word of `poly.json` alone. */
function statusClaims({ kind, performer }: EffectPlan): string[] {
  const { ok = [], refused = [], retry = [] } = (performer.kind === 'http' && performer.request?.statuses) || {};
  const claim = (statuses: readonly number[], when: string): string[] =>
    statuses.length > 0 ? [`the target of "${kind}" answers HTTP ${statuses.join(' or ')} only when ${when}`] : [];
  return [...claim(ok, 'it is done'), ...claim([...refused, ...retry], 'it has not acted, and will not')];
}

export function premisesOf(
  { assumptions, checked }: CheckResult,
  sources: readonly CheckedSource[],
  manifest: Manifest,
): Premise[] {
  const ofEffects = manifest.machines.flatMap(({ name: machine, effects }) =>
    effects.flatMap((plan) => {
      const { kind: subject, performer, marginMs } = plan;
      const host = `the host program carries out "${subject}" as it is declared, with code that is not certified`;
      const clock = `pauses and clock error stay under ${showDuration(marginMs)}, the last part of the window in which "${subject}" is not sent`;
      return [
        ...(performer.kind === 'host' ? [{ kind: 'host', machine, subject, message: host }] : []),
        ...(marginMs > 0 ? [{ kind: 'clock', machine, subject, message: clock }] : []),
        ...statusClaims(plan).map((message) => ({ kind: 'status', machine, subject, message })),
      ];
    }),
  );
  return [
    ...assumptions.map(({ code, machine, subject, message }) => ({ kind: code, machine, subject, message })),
    ...ofEffects,
    ...sources.flatMap(({ configurations }) => configurations.map((each) => wiringPremise(each, manifest))),
    ...checked.flatMap(({ name, restsOn }) => restsOn.map((reliance) => ({ ...reliance, machine: name }))),
  ];
}

function readInstalled<Value>(path: string, shape: (fields: Fields) => Value): Value {
  const reading = readJson(path, (json) => shape(fieldsAt(json, 'its top level')));
  if (reading.ok) return reading.value;
  throw new Failure(`Poly's own ${path} cannot be used: ${reading.reason}. Install Poly again.`);
}

export function thisPoly(): CertificateBody['poly'] {
  const root = installRoot();
  const engines = namesIn(join(root, 'vendor')).flatMap((engine) => {
    const path = join(root, 'vendor', engine, 'engine.json');
    const pinAt = (json: unknown, where: string) => {
      const text = (key: string): string => textAt(fieldsAt(json, where)[key], `${where}.${key}`);
      return { engine, name: text('name'), version: text('version'), integrity: text('integrity') };
    };
    return targetOf(path) ? readInstalled(path, ({ packages }) => listAt(packages, 'packages', pinAt)) : [];
  });
  return { version: readInstalled(join(root, 'package.json'), ({ version }) => textAt(version, 'version')), engines };
}
