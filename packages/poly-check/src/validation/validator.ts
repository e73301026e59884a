// Translation validation: the lowered module and poly-ref take every step offered in a state, and must agree.
// A state's validation depends on nothing else, so any thread can do it.
import { type Module, messageOf, showPlaces, type Value } from '@poly-lang/core';
import { SELF } from '@poly-lang/lang';
import { ACCEPTED, createCodec, loadModule, type MachineModule, rowOf, UNHANDLED, widthOf } from '@poly-lang/lower';
import { prepareReference, type Reference, type State, type Step } from '@poly-lang/ref';
import { MachineModel, probeOffsets } from '../machine/model.ts';
import { LEFT } from '../search/model.ts';
import { type Difference, differenceIn } from './difference.ts';
import { LogComparison } from './log-comparison.ts';

/** All that a thread needs to validate one machine's states. */
export interface ValidationJob {
  readonly parsed: Module;
  readonly machine: string;
  readonly source: string;
  readonly workPerState: number;
}

/** `offer` is -1 when they differ on the state itself. */
export interface StepDifference extends Difference {
  readonly offer: number;
}

const TRUTHS = ['false', 'true', 'true, as the left of `implies` is false'];

/** The difference, if the two already disagree on the declarations or the initial state. */
export async function prepareValidator(job: ValidationJob): Promise<Validator | Difference> {
  let module: MachineModule | undefined;
  let reference: Reference | undefined;
  try {
    module = await loadModule(job.source);
    reference = prepareReference(job.parsed, job.machine, { self: SELF }, job.parsed.governedBy);
    return (
      differenceIn('the declarations and domains, at machine', module.description, reference.description) ??
      initialDifference(module, reference) ??
      new Validator(new MachineModel(module, job.workPerState), reference)
    );
  } catch (error) {
    const failed = `a failure (${messageOf(error).slice(0, 300)})`;
    const fine = 'a machine';
    const isReferences = module && !reference;
    return { what: 'the machine', lowered: isReferences ? fine : failed, reference: isReferences ? failed : fine };
  }
}

function initialDifference(module: MachineModule, reference: Reference): Difference | null {
  const { fields } = module.description;
  const codec = createCodec(module, SELF);
  const row = rowOf(fields);
  const lowered = new Float64Array(widthOf(row));
  const expected = new Float64Array(widthOf(row));
  module.init(lowered);
  codec.write(row, reference.initial, expected, 0);
  if (lowered.every((slot, at) => slot === expected[at])) return null;
  const shown = showPlaces(fields, codec.reader(row)(lowered, 0) as Value[]);
  return { what: 'the initial state', lowered: shown, reference: showPlaces(fields, reference.initial) };
}

export class Validator {
  readonly model: MachineModel;
  private readonly reference: Reference;
  /** For each reason, poly-ref's answer that was seen to mean the same. Comparing these is faster than comparing text. */
  private readonly agreed: (Step | null)[];
  private readonly log: LogComparison;
  private readonly compareAll: (offers: number) => StepDifference | null;
  private readonly stateOwners: readonly number[];
  private readonly stepOwners: readonly number[];

  constructor(model: MachineModel, reference: Reference) {
    const { description } = model;
    this.model = model;
    this.reference = reference;
    this.agreed = model.module.reasons.map(() => null);
    this.log = new LogComparison(model);
    const probes = probeOffsets(description);
    [this.stateOwners, this.stepOwners] = [probes.state, probes.step].map((offsets) =>
      description.properties.flatMap((_, property) =>
        Array<number>(offsets[property + 1] - offsets[property]).fill(property),
      ),
    );
    this.compareAll = this.comparer();
  }

  /** The position of the first of these packed states on which the two differ, or -1. */
  firstInvalid(words: Int32Array): number {
    const width = this.model.next.length;
    for (let at = 0; at < words.length; at += width) if (this.validate(words, at)) return at / width;
    return -1;
  }

  validate(words: Int32Array, at: number): StepDifference | null {
    try {
      return this.compareAll(this.model.enter(words, at));
    } catch (error) {
      return {
        offer: -1,
        what: 'this state',
        lowered: 'a result or a failure',
        reference: `not the same (${messageOf(error)})`,
      };
    }
  }

  /** A closure, for the reason that `MachineModel.seek` is one. */
  private comparer(): (offers: number) => StepDifference | null {
    const { model, reference, agreed } = this;
    const { step: loweredStep, state: slots, log } = model;
    const { step: referenceStep } = reference;
    const { list, actions, data, starts } = model.offers;
    const hasStepProbes = this.stepOwners.length > 0;
    return (offers) => {
      const state = model.currentValues();
      for (let offer = 0; offer < offers; offer++) {
        const outcome = loweredStep(slots, actions[offer], data, starts[offer], 0, log);
        const step = referenceStep(state, list[offer]);
        const isAgreedRejection = outcome >= 0 && agreed[outcome] === step;
        if (isAgreedRejection && !hasStepProbes) continue;
        model.outcome = outcome;
        if (!isAgreedRejection && !this.sameStep(outcome, step)) return this.stepDifference(state, offer, step);
        const difference = hasStepProbes ? this.compareStepProbes(state, offer, step) : null;
        if (difference) return difference;
      }
      return this.compareStateProbes(state);
    };
  }

  private sameStep(outcome: number, step: Step): boolean {
    if (step.outcome === 'accepted')
      return outcome === ACCEPTED && this.log.sameWrites(step) && this.log.sameIntents(step);
    if (step.outcome === 'unhandled') return outcome === UNHANDLED;
    if (this.model.module.reasons[outcome] !== step.reason) return false;
    this.agreed[outcome] = step;
    return true;
  }

  private stepDifference(state: State, offer: number, step: Step): StepDifference {
    const { model, reference } = this;
    const { outcome, description } = model;
    const reason =
      outcome === ACCEPTED
        ? 'accepted'
        : outcome === UNHANDLED
          ? 'unhandled'
          : `rejected ${JSON.stringify(model.module.reasons[outcome])}`;
    const expected = step.outcome === 'rejected' ? `rejected ${JSON.stringify(step.reason)}` : step.outcome;
    if (reason !== expected || step.outcome !== 'accepted')
      return { offer, what: 'the outcome', lowered: reason, reference: expected };
    const states = [model.values(model.after()), reference.next(state, step)].map((values) =>
      showPlaces(description.fields, values),
    );
    const what = states[0] === states[1] ? 'the writes that make the next state' : 'the next state';
    return {
      offer,
      ...(differenceIn('the intents', model.intents(), step.intents) ?? {
        what,
        lowered: states[0],
        reference: states[1],
      }),
    };
  }

  private compareStepProbes(state: State, offer: number, step: Step): StepDifference | null {
    const { model, reference, stepOwners } = this;
    // Outside the domains an expression may have no value. There only reject properties count, and they never read `post`.
    const hasLeft = model.outcome === ACCEPTED && model.land() === LEFT;
    const truths = model.probeStep(offer);
    const post = reference.next(state, step);
    for (let probe = 0; probe < truths.length; probe++) {
      if (hasLeft && model.description.properties[stepOwners[probe]].kind !== 'reject') continue;
      const truth = reference.stepProbes[probe](state, model.offers.list[offer], step, post);
      if (truth !== truths[probe]) return this.truthDifference(offer, stepOwners[probe], truths[probe], truth);
    }
    return null;
  }

  private compareStateProbes(state: State): StepDifference | null {
    const { model, reference } = this;
    const truths = model.probeState();
    for (let probe = 0; probe < truths.length; probe++) {
      const truth = reference.stateProbes[probe](state);
      if (truth !== truths[probe]) return this.truthDifference(-1, this.stateOwners[probe], truths[probe], truth);
    }
    // Any offer has shown whether the state is terminal.
    if (model.offers.list.length > 0) return null;
    const isTerminal = model.isTerminal();
    if (isTerminal === reference.isTerminal(state)) return null;
    return { offer: -1, what: 'the value of `terminal`', lowered: String(isTerminal), reference: String(!isTerminal) };
  }

  private truthDifference(offer: number, property: number, lowered: number, reference: number): StepDifference {
    const what = `the value of ${this.model.description.properties[property].name}`;
    return { offer, what, lowered: TRUTHS[lowered] ?? String(lowered), reference: TRUTHS[reference] };
  }
}
