// Every proposal that a reachable step emits, in a machine alone or in a configuration. This is a search of its own,
// which is not validated again, so that it can be redone alone when only the policy changes.
import {
  type Intent,
  misfit,
  type Place,
  type PolicyProposal,
  placesToJson,
  showNumber,
  type Value,
  type Witness,
  zipPlaces,
} from '@poly-lang/core';
import type { TypedConfiguration } from '@poly-lang/lang';
import type { Governed, GovernedMachine } from '@poly-lang/lang/policy';
import { loadModule, type lower } from '@poly-lang/lower';
import type { Offer } from '@poly-lang/ref';
import { headingOf } from '../configuration/check.ts';
import { prepareModel } from '../configuration/prepare.ts';
import { configurationWitness } from '../configuration/witness.ts';
import type { Environment } from '../environment.ts';
import { MachineModel } from '../machine/model.ts';
import { Budget, Stopped } from '../search/budget.ts';
import { LEFT, type Model, type Observer } from '../search/model.ts';
import type { Hop } from '../search/run.ts';
import { Search } from '../search/search.ts';
import { attempt, stopIn } from '../subject.ts';
import { witnessOf } from '../witness/witness.ts';
import { amountsIn, type Start } from './starts.ts';

/** They are objects on the heap, which is far smaller than the search's tables may be. */
const PROPOSALS_MAX = 500_000;
/** Under `--sample`, each search takes in this many of the nearest states for each run. */
const STATES_PER_RUN = 100;

export interface Emitted {
  readonly proposal: PolicyProposal;
  /** Of the shortest run that emits it, whose last step does. */
  readonly steps: number;
  readonly witness: () => Witness;
  /** The configured instance whose state that run starts from, unless it is the machine's own initial state. */
  readonly start?: string;
}

export interface Proposals {
  /** The nearest first. */
  readonly list: readonly Emitted[];
  /** As for the coverage of a machine's properties. */
  readonly extent: 'whole' | 'cut' | 'sampled';
  readonly stop: Stopped | null;
}

interface Step {
  readonly governed: GovernedMachine;
  readonly offer: Offer;
  readonly after: readonly Value[];
  readonly intents: readonly Intent[];
}

interface Source {
  readonly name: string;
  readonly model: Model;
  readonly start?: string;
  /** The step that the model has just taken, unless it has nothing new. */
  readonly stepOf: (offer: number) => Step | null;
  readonly tell: (search: Search, run: readonly Hop[]) => Witness;
}

/** From the text and not from the types, so that a field which the lowering overlooks still tells proposals apart. */
function membersIn(tree: unknown, found = new Set<string>()): Set<string> {
  if (typeof tree !== 'object' || tree === null) return found;
  if ('member' in tree) found.add((tree.member as { text: string }).text);
  for (const part of Object.values(tree)) membersIn(part, found);
  return found;
}

async function machineSource(governed: GovernedMachine, lowerMachine: typeof lower, start?: Start): Promise<Source> {
  const { machine } = governed;
  const model = new MachineModel(await loadModule(lowerMachine(machine).source), machine.workPerState, start?.values);
  return {
    name: machine.description.name,
    model,
    start: start?.name,
    stepOf: (offer) =>
      model.log.intentsLength === 0
        ? null
        : { governed, offer: model.offers.list[offer], after: model.values(model.after()), intents: model.intents() },
    tell: (search, run) => witnessOf(model, search, run),
  };
}

async function configurationSource(
  { program, machines }: Governed,
  configuration: TypedConfiguration,
  lowerMachine: typeof lower,
  budget: Budget,
): Promise<Source> {
  const heading = headingOf(configuration);
  const prepared = await prepareModel({ heading, parsed: program.parsed, configuration, lowerMachine, budget });
  const { model } = prepared;
  const seen = new WeakSet<object>();
  function stepOf(position: number): Step | null {
    if (seen.has(model.move)) return null;
    seen.add(model.move);
    const { instance, offer } = model.addressOf(position);
    const governed = machines.find(({ machine }) => machine.name === configuration.instances[instance].machine.name);
    if (!governed) return null;
    const { after, intents } = model.instances[instance].take(model.states[instance], offer);
    return { governed, offer, after, intents: intents.map(([, intent]) => intent) };
  }
  return { name: heading.name, model, stepOf, tell: (search, run) => configurationWitness(prepared, search, run) };
}

function proposalOf({ governed, offer, after }: Step, effect: number, args: readonly Value[]): PolicyProposal {
  const { name, fields, actions, effects } = governed.machine.description;
  return {
    machine: name,
    ...governed.effects[effect],
    payload: placesToJson(effects[effect].params, args),
    claims: offer.claims && placesToJson(actions[offer.action].claims ?? [], offer.claims),
    state: placesToJson(fields, after),
  };
}

/** Proposals that differ only in fields which the policy does not name are one. */
export async function findProposals(
  subject: Governed,
  starts: readonly Start[],
  environment: Environment,
  lowerMachine: typeof lower,
): Promise<Proposals> {
  const { limits, host, sample, onProgress } = environment;
  const named = membersIn(subject.file);
  const found = new Map<string, Emitted>();
  let isCut = false;
  let stop: Stopped | null = null;
  const read = (places: readonly Place[] | null, values: readonly Value[] | null) =>
    places?.flatMap(({ name }, at) => (named.has(name) ? [name, values?.[at]] : []));

  async function gather(source: Source, budget: Budget, watch: (search: Search) => void): Promise<void> {
    const search = new Search(source.model, budget);
    watch(search);
    function note(step: Step, hop: Hop, effect: number, args: readonly Value[]): void {
      const { name, fields, actions, effects } = step.governed.machine.description;
      const steps = search.depth + 1;
      const claims = read(actions[step.offer.action].claims, step.offer.claims);
      const key = JSON.stringify([name, effect, read(effects[effect].params, args), claims, read(fields, step.after)]);
      if ((found.get(key)?.steps ?? Number.POSITIVE_INFINITY) <= steps) return;
      if (found.size >= PROPOSALS_MAX)
        throw new Stopped(
          `at the limit of ${showNumber(PROPOSALS_MAX)} proposals`,
          'make the `check` domains smaller.',
        );
      budget.reserve(4 * key.length + 64 * (fields.length + args.length + 8));
      const witness = (): Witness => source.tell(search, [...search.pathTo(hop.state), hop]);
      found.set(key, { proposal: proposalOf(step, effect, args), steps, witness, start: source.start });
    }
    const observer: Observer = {
      seesRefusals: false,
      enter() {},
      step(offer, move) {
        isCut ||= move === LEFT;
        const step = move === LEFT ? null : source.stepOf(offer);
        for (const intent of step?.intents ?? [])
          if (step && intent.kind === 'emit') note(step, { state: search.current, offer }, intent.effect, intent.args);
      },
      leave() {},
    };
    await search.run(observer, (_, to) => !sample || to < sample.runs * STATES_PER_RUN);
  }

  const refined = subject.refined(amountsIn(subject, starts));
  if (!refined) stop = new Stopped('because its amounts make the domains too large', 'keep each amount a quantity.');
  const machines = subject.machines.map((each, at) => ({ ...each, machine: refined?.[at] ?? each.machine }));
  const emitters = machines.filter(({ effects }) => effects.length > 0);
  // One that starts outside its domain is reported with its configuration.
  const isInside = ({ machine, values }: Start): boolean =>
    !zipPlaces(machines[machine].machine.description.fields, values).some((part) => misfit(part, 'domain'));
  const preparers = [
    ...emitters.map((machine) => () => machineSource(machine, lowerMachine)),
    ...(emitters.length > 0 ? subject.program.configurations : []).map(
      (each) => (budget: Budget) => configurationSource(subject, each, lowerMachine, budget),
    ),
    ...starts.filter(isInside).map((start) => () => machineSource(machines[start.machine], lowerMachine, start)),
  ];
  for (const prepare of preparers) {
    let report = (): void => {};
    const budget = new Budget(limits, host, () => report());
    async function searchOne(): Promise<void> {
      await budget.breathe();
      const source = await prepare(budget);
      await gather(source, budget, (search) => {
        report = () => onProgress({ machine: source.name, ...search.progress });
      });
    }
    const stopped = stopIn(await attempt(searchOne()));
    stop ??= stopped;
  }
  const list = [...found.values()].sort((a, b) => a.steps - b.steps);
  return { list, extent: sample ? 'sampled' : isCut ? 'cut' : 'whole', stop };
}
