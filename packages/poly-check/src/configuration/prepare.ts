// Builds a configuration's model, once its lowering and poly-ref agree on all that it declares.
import { LIMITS, type Module, messageOf, misfit, showDomain, showNumber, showValue, zipPlaces } from '@poly-lang/core';
import type { TypedConfiguration, TypedMachine } from '@poly-lang/lang';
import { loadModule, type lower, type MachineModule } from '@poly-lang/lower';
import { type ConfigurationReference, prepareConfiguration, type State } from '@poly-lang/ref';
import { validatorOf } from '../check-machine.ts';
import { offersOf } from '../machine/offers.ts';
import type { Budget } from '../search/budget.ts';
import { disagreement, type Heading, Refusal } from '../subject.ts';
import { differenceIn } from '../validation/difference.ts';
import { Instance } from './instance.ts';
import { ConfigurationModel } from './model.ts';
import { type Addressed, Post } from './moves.ts';
import { type Directory, domainsFor, sizeOfDomains } from './values.ts';
import { Watcher } from './watcher.ts';

export interface Prepared {
  readonly configuration: TypedConfiguration;
  readonly model: ConfigurationModel;
  readonly watcher: Watcher;
  readonly reference: ConfigurationReference;
  /** For each of the model's inputs, its position among those of the description. */
  readonly listedAs: readonly number[];
}

export interface Request {
  readonly heading: Heading;
  readonly parsed: Module;
  readonly configuration: TypedConfiguration;
  readonly lowerMachine: typeof lower;
  /** Pays for the instances' own states and for the messages. */
  readonly budget: Budget;
}

function directoryOf({ description, standInsOf }: TypedConfiguration): Directory {
  const names = new Map<string, string[]>();
  for (const { name, machine } of description.instances)
    names.set(`Ref<${machine}>`, [...(names.get(`Ref<${machine}>`) ?? []), name]);
  return { names, standInsOf };
}

function requireInsideDomains(
  { instances: declared }: TypedConfiguration,
  instances: readonly Instance[],
  initial: readonly State[],
): void {
  for (const [at, { name, fieldDomains }] of instances.entries()) {
    for (const within of ['type', 'domain'] as const) {
      const part = zipPlaces(fieldDomains, initial[at])
        .map((whole) => misfit(whole, within))
        .find(Boolean);
      if (!part) continue;
      const message = `\`${name}.${part.name}\` starts as ${showValue(part.shape, part.value)}, outside its ${within} ${showDomain(part.shape, within)}`;
      const hint = `start inside the ${within}, or widen it.`;
      throw new Refusal({ code: 'PL1201', span: declared[at].span, subject: part.name, message, hint });
    }
  }
}

function inputsOf(
  { heading, configuration }: Request,
  instances: readonly Instance[],
  directory: Directory,
): Addressed[][] {
  const domains = configuration.description.inputs.map(({ instance, action }) => {
    const { name, module, paramDomains } = instances[instance];
    const { claims } = module.description.actions[action];
    return { instance, action, params: paramDomains[action], claims: claims && domainsFor(claims, name, directory) };
  });
  const count = domains.reduce((sum, { params, claims }) => sum + sizeOfDomains([...params, ...(claims ?? [])]), 0);
  if (count > LIMITS.offers) {
    const message = `the number of inputs offered in one state is over the limit of ${showNumber(LIMITS.offers)}`;
    const hint = 'use smaller groups, or check the parameters of the inputs on fewer values.';
    throw new Refusal({ code: 'PL0902', span: heading.span, subject: heading.bareName, message, hint });
  }
  return domains.map(({ instance, action, params, claims }) =>
    offersOf(action, params, claims).map((offer) => ({ instance, offer })),
  );
}

export async function prepareModel(request: Request): Promise<Prepared> {
  const { heading, parsed, configuration, lowerMachine, budget } = request;
  const { description } = configuration;
  const modules = new Map<TypedMachine, MachineModule>();
  for (const machine of new Set(configuration.instances.map((each) => each.machine)))
    modules.set(machine, (await validatorOf(heading, parsed, lowerMachine(machine))).validator.model.module);

  async function agreed<Result>(
    what: string,
    by: 'lowered' | 'reference',
    work: () => Promise<Result> | Result,
  ): Promise<Result> {
    try {
      return await work();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      throw disagreement(heading, {
        what,
        lowered: 'no failure',
        reference: 'no failure',
        [by]: `a failure (${messageOf(error).slice(0, 300)})`,
      });
    }
  }
  function requireSame(what: string, lowered: unknown, expected: unknown): void {
    const difference = differenceIn(what, lowered, expected);
    if (difference) throw disagreement(heading, difference);
  }

  const reference = await agreed('the configuration', 'reference', () =>
    prepareConfiguration(parsed, configuration.name, parsed.governedBy),
  );
  requireSame('the declarations, at configuration', description, reference.description);
  const directory = directoryOf(configuration);
  const instances = configuration.instances.map(
    ({ machine }, at) =>
      new Instance(
        description.instances[at].name,
        modules.get(machine) as MachineModule,
        reference.instances[at],
        directory,
        budget,
      ),
  );
  const { watcher, initial } = await agreed('the configuration', 'lowered', async () => {
    const loaded = new Watcher(configuration, await loadModule(lowerMachine(configuration.watcher).source));
    return { watcher: loaded, initial: loaded.start(instances.map((instance) => instance.declaredState())) };
  });
  requireSame('the initial state, at instance', initial, reference.initial);
  requireSame('the number of probes', watcher.truths.length, reference.stateProbes.length);
  requireInsideDomains(configuration, instances, initial);

  const inputs = inputsOf(request, instances, directory);
  const model = new ConfigurationModel({
    instances,
    post: new Post(configuration, instances, budget),
    inputs: inputs.flat(),
    initial,
    transit: description.transit,
    workPerProbe: configuration.watcher.workPerState,
  });
  return {
    configuration,
    model,
    watcher,
    reference,
    listedAs: inputs.flatMap((offers, input) => offers.map(() => input)),
  };
}
