// Everything that can be judged of one state or one step of a configuration, as the search passes it.
import { messageOf, type Problem } from '@poly-lang/core';
import type { State } from '@poly-lang/ref';
import { brokenProperty } from '../findings.ts';
import { judgeState } from '../properties/states.ts';
import { LEFT, type Move, type Observer } from '../search/model.ts';
import { Disagreement } from './instance.ts';
import type { Prepared } from './prepare.ts';

/** `offer` is -1 for what is seen in a state. */
export type OnSight = (seen: { readonly problem: Problem; readonly property?: number }, offer: number) => void;

const NAMES_SHOWN_MAX = 4;

/** Makes the function that gives the value of each probe in the model's current state, once poly-ref agrees. */
export function prober({ model, watcher, reference, configuration }: Prepared): () => Uint8Array {
  const shown: (State | null)[] = model.states.map(() => null);
  function differ(probe: number, lowered: string, expected: string): Disagreement {
    const { name } = configuration.description.properties[watcher.firstProbes.findLastIndex((first) => first <= probe)];
    return new Disagreement({ what: `the value of ${name}`, lowered, reference: expected });
  }
  return () => {
    const { states } = model;
    let probe = 0;
    try {
      for (let instance = 0; instance < states.length; instance++) {
        if (shown[instance] !== states[instance]) watcher.show(instance, states[instance]);
        shown[instance] = states[instance];
      }
      const truths = watcher.probe();
      for (; probe < truths.length; probe++) {
        const truth = reference.stateProbes[probe](states);
        if (truth !== truths[probe]) throw differ(probe, String(truths[probe]), String(truth));
      }
      return truths;
    } catch (error) {
      throw error instanceof Disagreement
        ? error
        : differ(probe, 'a result or a failure', `not the same (${messageOf(error)})`);
    }
  };
}

export class ConfigurationObserver implements Observer {
  readonly seesRefusals = false;
  readonly tested: Uint8Array;
  validated = 0;
  /** Whether some step's target was not explored. */
  isCut = false;
  private readonly prepared: Prepared;
  private readonly probe: () => Uint8Array;
  private readonly onSight: OnSight;
  private readonly seen = new Set<string | number>();
  /** A step that is remembered has the same list each time. */
  private readonly faultsSeen = new WeakSet<readonly Problem[]>();

  constructor(prepared: Prepared, onSight: OnSight) {
    this.prepared = prepared;
    this.probe = prober(prepared);
    this.onSight = onSight;
    this.tested = new Uint8Array(prepared.configuration.description.properties.length);
  }

  private isNew(key: string | number): boolean {
    return this.seen.size < this.seen.add(key).size;
  }

  private readonly onProperty = (property: number): void => {
    if (!this.isNew(property)) return;
    const problem = brokenProperty(this.prepared.configuration.watcher, property);
    const hint =
      'find the first step here that should not be accepted, or the message that should not overtake another.';
    this.onSight({ problem: { ...problem, code: 'PL5401', hint }, property }, -1);
  };

  enter(): void {
    const { configuration, watcher } = this.prepared;
    judgeState(configuration.description.properties, watcher.firstProbes, this.probe(), this.tested, this.onProperty);
  }

  step(offer: number, move: Move): void {
    const { model, configuration } = this.prepared;
    const { next, faults } = model.move;
    this.isCut ||= move === LEFT;
    if (move === LEFT && next >= 0) {
      if (!this.isNew('PL5301')) return;
      const { name, span, description } = configuration;
      const message = `${name} has more than \`transit ${description.transit}\` messages on their way after the last step`;
      const hint =
        'nothing beyond this step was explored. Raise `transit`, or have the sender wait for an answer before it sends again.';
      this.onSight({ problem: { code: 'PL5301', span, subject: name, message, hint } }, offer);
    } else if (faults.length > 0 && !this.faultsSeen.has(faults)) {
      this.faultsSeen.add(faults);
      for (const problem of faults)
        if (this.isNew(`${problem.code} ${problem.subject}`)) this.onSight({ problem }, offer);
    }
  }

  leave(accepted: number): void {
    const { model, configuration } = this.prepared;
    this.validated += model.inputs.length + model.deliveries;
    const names = accepted === 0 ? model.unfinished().map(({ name }) => name) : [];
    if (names.length === 0 || !this.isNew('PL5402')) return;
    const more = names.length > NAMES_SHOWN_MAX ? ` and ${names.length - NAMES_SHOWN_MAX} more` : '';
    const { name, span } = configuration;
    const message = `${name} can get stuck: nothing is in transit, no input is accepted, and ${names.slice(0, NAMES_SHOWN_MAX).join(', ')}${more} cannot finish`;
    const hint = 'look for a message that was rejected, which is lost, or for an action that is missing from `inputs`.';
    this.onSight({ problem: { code: 'PL5402', span, subject: name, message, hint } }, -1);
  }
}
