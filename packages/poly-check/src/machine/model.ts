// One machine as the search sees it: the lowered module's `step`, between packed states.
import type { Bounds, Intent, MachineDescription, Part, Value } from '@poly-lang/core';
import {
  ABSENT,
  ACCEPTED,
  applyWrites,
  type Codec,
  intentLayout,
  type MachineModule,
  newLog,
  offsetsOf,
  type Reader,
  rowOf,
  type StepLog,
  TERMINAL,
} from '@poly-lang/lower';
import { LEFT, MOVED, type Model, type Move, REFUSED, STAYED } from '../search/model.ts';
import { slotDomains, slotTypes } from './domains.ts';
import { type Escape, escapesOf } from './escapes.ts';
import { checkingCodec, listOffers, type Offers } from './offers.ts';
import { Packing } from './packing.ts';
import { Values } from './values.ts';

/** Where each property's probes start, and last where they end. */
export function probeOffsets({ properties }: MachineDescription): { state: number[]; step: number[] } {
  const offsets = { state: [0], step: [0] };
  for (const [at, property] of properties.entries()) {
    const { kind } = property;
    offsets.state.push(
      offsets.state[at] +
        (kind === 'liveness'
          ? 2 * property.cases
          : Number(kind === 'invariant' || kind === 'reachable' || kind === 'never')),
    );
    offsets.step.push(offsets.step[at] + Number(kind === 'step' || kind === 'reject' || kind === 'never'));
  }
  return offsets;
}

export class MachineModel implements Model {
  readonly module: MachineModule;
  readonly step: MachineModule['step'];
  readonly description: MachineDescription;
  readonly codec: Codec;
  readonly offers: Offers;
  readonly workPerState: number;
  readonly initial: Int32Array;
  readonly next: Int32Array;
  readonly state: Float64Array;
  readonly log: StepLog;
  readonly fieldOffsets: readonly number[];
  readonly stateTruths: Uint8Array;
  readonly stepTruths: Uint8Array;
  /** These are closures, since V8 compiles one with the arrays that it holds as constants, and then checks none of them again. */
  readonly seek: Model['seek'];
  readonly land: Model['land'];
  /** Of the last offer. */
  outcome = ACCEPTED;
  /** Why the last offer that left did so: at most one part outside its type, and one outside its domain. */
  escapes: readonly Escape[] = [];
  private readonly packing: Packing;
  private readonly packed: Int32Array;
  private readonly post: Float64Array;
  private readonly fieldReaders: readonly Reader[];
  private readonly fieldOfSlot: Int32Array;
  private readonly stateValues: Values;
  /** For each form of intent, the type of each slot in the log. */
  private readonly intentTypes: readonly (readonly (Bounds | null)[])[];

  constructor(module: MachineModule, workPerState: number, start?: readonly Value[]) {
    const { fields, properties } = module.description;
    this.module = module;
    this.step = module.step;
    this.description = module.description;
    this.codec = checkingCodec(module);
    this.offers = listOffers(this.codec);
    this.packing = new Packing(slotDomains(this.codec, rowOf(fields)));
    this.fieldOffsets = offsetsOf(fields);
    this.fieldReaders = fields.map(({ shape }) => this.codec.reader(shape));
    this.state = new Float64Array(this.fieldOffsets[fields.length]);
    this.post = new Float64Array(this.state.length);
    this.workPerState = 1 + workPerState + this.state.length + this.offers.list.length * this.packing.words;
    this.fieldOfSlot = new Int32Array(this.state.length);
    for (const field of fields.keys())
      this.fieldOfSlot.fill(field, this.fieldOffsets[field], this.fieldOffsets[field + 1]);
    [this.initial, this.next, this.packed] = [0, 1, 2].map(() => new Int32Array(this.packing.words));
    this.log = newLog(module);
    this.intentTypes = module.intentForms.map((form) =>
      intentLayout(module, form).flatMap(({ name, shape }) =>
        slotTypes(shape).map((bounds) => (name === 'args' ? bounds : null)),
      ),
    );
    const probes = probeOffsets(module.description);
    this.stateTruths = new Uint8Array(probes.state[properties.length]);
    this.stepTruths = new Uint8Array(probes.step[properties.length]);
    if (start) this.codec.write(rowOf(fields), start, this.state, 0);
    else module.init(this.state);
    this.packing.pack(this.state, this.initial);
    this.packed.set(this.initial);
    this.stateValues = new Values(this.codec, fields, this.state);
    this.seek = this.seeker();
    this.land = this.lander();
  }

  enter(words: Int32Array, at: number): number {
    this.packing.moveTo(words, at, this.packed, this.state, this.stateValues);
    return this.offers.actions.length;
  }

  /** Runs the step and no more. */
  offer(offer: number): number {
    const { actions, data, starts } = this.offers;
    this.outcome = this.step(this.state, actions[offer], data, starts[offer], 0, this.log);
    return this.outcome;
  }

  take(offer: number): Move {
    return this.offer(offer) === ACCEPTED ? this.land() : REFUSED;
  }

  private seeker(): Model['seek'] {
    const { state, log, step } = this;
    const { actions, data, starts } = this.offers;
    return (from) => {
      let offer = from;
      while (offer < actions.length && step(state, actions[offer], data, starts[offer], 0, log) !== ACCEPTED) offer++;
      this.outcome = ACCEPTED;
      return offer;
    };
  }

  private lander(): Model['land'] {
    const { next, packed, packing, state, log } = this;
    return () => {
      for (let word = 0; word < packed.length; word++) next[word] = packed[word];
      if (!packing.patch(next, state, log) || (log.intentsLength > 0 && !this.intentsFit())) {
        this.escapes = this.findEscapes();
        if (this.escapes.length > 0) return LEFT;
        packing.pack(this.post, next);
      }
      for (let word = 0; word < packed.length; word++) if (next[word] !== packed[word]) return MOVED;
      return STAYED;
    };
  }

  private intentsFit(): boolean {
    const { intents, intentsLength } = this.log;
    for (let at = 0; at < intentsLength; ) {
      for (const bounds of this.intentTypes[intents[at++]]) {
        const value = intents[at++];
        if (bounds && value !== ABSENT && (value < bounds.min || value > bounds.max)) return false;
      }
    }
    return true;
  }

  /** Judges the state after all the writes, since a later one may mend an earlier one. */
  private findEscapes(): Escape[] {
    const { log, description, module } = this;
    const post = this.after();
    const written = new Set(log.slots.subarray(0, log.writeCount).map((slot) => this.fieldOfSlot[slot]));
    const writes = [...written].map(
      (field): Part => ({
        ...description.fields[field],
        value: this.fieldReaders[field](post, this.fieldOffsets[field]),
      }),
    );
    return escapesOf(module, writes, this.codec.formsAndIntents(log));
  }

  /** The state after the last offer. It is overwritten by the next call. */
  after(): Float64Array {
    if (this.outcome !== ACCEPTED) return this.state;
    this.post.set(this.state);
    applyWrites(this.log, this.post);
    return this.post;
  }

  values(slots: Float64Array): Value[] {
    return this.fieldReaders.map((read, field) => read(slots, this.fieldOffsets[field]));
  }

  /** The same as `values(state)`, and good only until another state is entered. */
  currentValues(): readonly Value[] {
    return this.stateValues.current();
  }

  /** Of the last offer. */
  intents(): Intent[] {
    return this.outcome === ACCEPTED ? this.codec.formsAndIntents(this.log).map(([, intent]) => intent) : [];
  }

  /** Where the intent after the one at `log.intents[at]` starts. Each starts with its form, which for an emit is its effect. */
  intentAfter(at: number): number {
    return at + 1 + this.intentTypes[this.log.intents[at]].length;
  }

  /** A terminal state rejects even an action that does not exist. */
  isTerminal(): boolean {
    return this.step(this.state, -1, this.offers.data, 0, 0, this.log) === TERMINAL;
  }

  probeState(): Uint8Array {
    this.module.probeState(this.state, this.stateTruths);
    return this.stateTruths;
  }

  /** Of the last offer, which must be `offer`. */
  probeStep(offer: number): Uint8Array {
    const { actions, data, starts } = this.offers;
    this.module.probeStep(
      this.state,
      this.after(),
      actions[offer],
      data,
      starts[offer],
      this.outcome,
      this.log,
      this.stepTruths,
    );
    return this.stepTruths;
  }
}
