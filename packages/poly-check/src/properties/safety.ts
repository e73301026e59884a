// Everything that can be judged of one state or one step, as the search passes it.
import type { MachineModel } from '../machine/model.ts';
import { probeOffsets } from '../machine/model.ts';
import { LEFT, type Move, type Observer, REFUSED, STAYED } from '../search/model.ts';
import { judgeState } from './states.ts';

/** What the search looks out for. `of` is a property, an action or an effect. A `reachable` is `broken` by a state that satisfies it. */
export interface Sign {
  readonly kind: 'broken' | 'deadlock' | 'idle' | 'type' | 'domain' | 'emitted';
  readonly of: number;
  /** False once there is no need to hear of it again. */
  wanted: boolean;
}

export class SafetyObserver implements Observer {
  readonly signs: readonly Sign[];
  /** A refused step can break only a reject property, and is otherwise wanted until each step property has been tested. */
  seesRefusals: boolean;
  /** For each property, whether the left of its `implies` or `leads to`, or its `while`, has been true. */
  readonly tested: Uint8Array;
  private readonly model: MachineModel;
  private readonly onSign: (sign: Sign, offer: number) => void;
  private readonly byKind: Readonly<Record<Sign['kind'], readonly Sign[]>>;
  private readonly probes: { readonly state: readonly number[]; readonly step: readonly number[] };

  /** `offer` is -1 for a sign in a state. */
  constructor(model: MachineModel, onSign: (sign: Sign, offer: number) => void) {
    const { properties, actions, effects, service } = model.description;
    const signs = (kind: Sign['kind'], count: number): Sign[] =>
      Array.from({ length: count }, (_, of) => ({ kind, of, wanted: true }));
    this.byKind = {
      broken: signs('broken', properties.length),
      deadlock: signs('deadlock', 1),
      idle: signs('idle', actions.length),
      type: signs('type', actions.length),
      domain: signs('domain', actions.length),
      emitted: signs('emitted', effects.length),
    };
    this.byKind.deadlock[0].wanted = !service;
    this.signs = Object.values(this.byKind).flat();
    this.tested = new Uint8Array(properties.length);
    this.model = model;
    this.onSign = onSign;
    this.probes = probeOffsets(model.description);
    this.seesRefusals = this.needsRefusals();
  }

  private needsRefusals(): boolean {
    return this.model.description.properties.some(
      ({ kind }, at) => kind === 'reject' || (kind === 'step' && this.tested[at] === 0),
    );
  }

  private raise(sign: Sign, offer: number): void {
    if (sign.wanted) this.onSign(sign, offer);
  }

  private readonly onSight = (property: number): void => this.raise(this.byKind.broken[property], -1);

  enter(): void {
    this.model.probeState();
  }

  step(offer: number, move: Move): void {
    if (this.model.stepTruths.length > 0) this.judgeStep(offer, move);
    if (move === LEFT || (move !== REFUSED && this.model.log.intentsLength > 0)) this.judgeEffects(offer, move);
  }

  private judgeEffects(offer: number, move: Move): void {
    const { model } = this;
    const action = model.offers.actions[offer];
    if (move === LEFT) {
      for (const { from } of model.escapes) this.raise(this.byKind[from][action], offer);
      return;
    }
    const { log, module } = model;
    for (let at = 0; at < log.intentsLength; at = model.intentAfter(at)) {
      const form = log.intents[at] | 0;
      const { kind } = module.intentForms[form];
      if (kind === 'emit') this.raise(this.byKind.emitted[form], offer);
      if (move === STAYED && (kind === 'emit' || kind === 'after')) this.raise(this.byKind.idle[action], offer);
    }
  }

  private judgeStep(offer: number, move: Move): void {
    const { model, probes, tested } = this;
    const { properties } = model.description;
    const truths = model.probeStep(offer);
    for (let property = 0; property < properties.length; property++) {
      const { kind } = properties[property];
      const truth = truths[probes.step[property]];
      if (kind === 'reject' || (kind === 'step' && move !== LEFT)) {
        if (truth !== 2) tested[property] = 1;
        if (truth === 0 && (kind === 'reject' || move !== REFUSED)) this.raise(this.byKind.broken[property], offer);
      } else if (kind === 'never' && move !== LEFT && truth === 1 && model.stateTruths[probes.state[property]] === 1) {
        this.raise(this.byKind.broken[property], offer);
      }
    }
  }

  leave(accepted: number): void {
    const { model, probes, tested } = this;
    judgeState(model.description.properties, probes.state, model.stateTruths, tested, this.onSight);
    this.seesRefusals &&= this.needsRefusals();
    if (accepted === 0 && !model.isTerminal()) this.raise(this.byKind.deadlock[0], -1);
  }
}
