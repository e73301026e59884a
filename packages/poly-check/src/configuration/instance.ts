// One instance of a configuration. Every step that it takes is taken by its lowered module and by poly-ref.
import { messageOf, type Place, showPlaces, type Value, zipPlaces } from '@poly-lang/core';
import {
  ACCEPTED,
  applyWrites,
  type Codec,
  createCodec,
  LACKS_CLAIMS,
  type MachineModule,
  newLog,
  type Reader,
  rowOf,
  type StepLog,
  TERMINAL,
  UNHANDLED,
  type Writer,
  widthOfAll,
} from '@poly-lang/lower';
import type { Offer, Reference, State } from '@poly-lang/ref';
import { type Escape, escapesOf } from '../machine/escapes.ts';
import type { Budget } from '../search/budget.ts';
import { Store } from '../search/store.ts';
import { type Difference, differenceIn, sameData } from '../validation/difference.ts';
import type { Taken } from '../witness/witness.ts';
import { type Directory, domainsFor } from './values.ts';

export class Disagreement extends Error {
  readonly difference: Difference;
  constructor(difference: Difference) {
    super(difference.what);
    this.difference = difference;
  }
}

export class Instance {
  readonly name: string;
  readonly module: MachineModule;
  /** The domains of its fields, and of each action's parameters. */
  readonly fieldDomains: readonly Place[];
  readonly paramDomains: readonly (readonly Place[])[];
  private readonly reference: Reference;
  private readonly codec: Codec;
  private readonly log: StepLog;
  private readonly slots: Float64Array;
  /** The same bytes as `slots`. */
  private readonly words: Int32Array;
  private readonly read: Reader;
  private readonly write: Writer;
  private readonly states: Store;

  constructor(name: string, module: MachineModule, reference: Reference, directory: Directory, budget: Budget) {
    const { fields, actions } = module.description;
    this.name = name;
    this.module = module;
    this.reference = reference;
    this.fieldDomains = domainsFor(fields, name, directory);
    this.paramDomains = actions.map(({ params }) => domainsFor(params, name, directory));
    this.codec = createCodec(module, name);
    this.log = newLog(module);
    this.slots = new Float64Array(widthOfAll(fields));
    this.words = new Int32Array(this.slots.buffer);
    this.read = this.codec.reader(rowOf(fields));
    this.write = this.codec.writer(rowOf(fields));
    this.states = new Store(this.words.length, budget);
  }

  /** How many values its state has. */
  get width(): number {
    return this.slots.length;
  }

  /** As its machine declares it. */
  declaredState(): Value[] {
    this.module.init(this.slots);
    return this.read(this.slots, 0) as Value[];
  }

  /** Its own states are numbered as they are met, and a state of the configuration holds only the numbers. */
  numberOf(state: State): number {
    const { slots, states, words } = this;
    this.load(state);
    // Equal values must have equal bytes, and 0 has two.
    for (let slot = 0; slot < slots.length; slot++) slots[slot] += 0;
    return states.admit(words);
  }

  stateNumbered(number: number): State {
    const { words, width } = this.states;
    this.words.set(words.subarray(number * width, (number + 1) * width));
    return this.read(this.slots, 0) as Value[];
  }

  private load(state: State): void {
    this.write(state, this.slots, 0);
  }

  isTerminal(state: State): boolean {
    this.load(state);
    const isTerminal = this.module.step(this.slots, -1, new Float64Array(0), 0, 0, this.log) === TERMINAL;
    this.agree('the value of `terminal`', isTerminal, this.reference.isTerminal(state));
    return isTerminal;
  }

  private agree(what: string, lowered: unknown, reference: unknown): void {
    const difference = differenceIn(`${what} of ${this.name}`, lowered, reference);
    if (difference) throw new Disagreement(difference);
  }

  private run(before: State, offer: Offer): Taken {
    const { module, codec, slots, log } = this;
    const { params, claims } = module.description.actions[offer.action];
    const data = new Float64Array(widthOfAll(params) + widthOfAll(claims ?? []));
    codec.write(rowOf(params), offer.data, data, 0);
    if (claims && offer.claims) codec.write(rowOf(claims), offer.claims, data, widthOfAll(params));
    this.load(before);
    const outcome = module.step(slots, offer.action, data, 0, claims && !offer.claims ? LACKS_CLAIMS : 0, log);
    if (outcome !== ACCEPTED) return { module, offer, outcome, before, after: before, intents: [] };
    applyWrites(log, slots);
    return {
      module,
      offer,
      outcome,
      before,
      after: this.read(slots, 0) as Value[],
      intents: codec.formsAndIntents(log),
    };
  }

  private compare({ offer, outcome, before, after, intents }: Taken): void {
    const { reference, module } = this;
    const step = reference.step(before, offer);
    const ours =
      outcome === ACCEPTED ? 'accepted' : outcome === UNHANDLED ? 'unhandled' : `rejected ${module.reasons[outcome]}`;
    this.agree('the outcome', ours, step.outcome === 'rejected' ? `rejected ${step.reason}` : step.outcome);
    if (step.outcome !== 'accepted') return;
    const next = reference.next(before, step);
    const { fields } = module.description;
    if (!sameData(after, next))
      throw new Disagreement({
        what: `the next state of ${this.name}`,
        lowered: showPlaces(fields, after),
        reference: showPlaces(fields, next),
      });
    this.agree(
      'the intents',
      intents.map(([, intent]) => intent),
      step.intents,
    );
  }

  /** Throws `Disagreement`. */
  take(before: State, offer: Offer): Taken {
    try {
      const taken = this.run(before, offer);
      this.compare(taken);
      return taken;
    } catch (error) {
      if (error instanceof Disagreement) throw error;
      const reference = `not the same (${messageOf(error)})`;
      throw new Disagreement({ what: `a step of ${this.name}`, lowered: 'a result or a failure', reference });
    }
  }

  escapesOf({ after, intents }: Taken): Escape[] {
    return escapesOf(this.module, zipPlaces(this.fieldDomains, after), intents);
  }
}
