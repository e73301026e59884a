// What one step of one instance means for the configuration: its next state, its messages, and what is wrong with it.
import { type Problem, showDomain, showValue, type Value, zipPlaces } from '@poly-lang/core';
import type { TypedConfiguration } from '@poly-lang/lang';
import { ACCEPTED } from '@poly-lang/lower';
import type { Offer } from '@poly-lang/ref';
import { escapeFinding } from '../findings.ts';
import type { Budget } from '../search/budget.ts';
import type { Taken } from '../witness/witness.ts';
import type { Instance } from './instance.ts';
import { outsideDomain } from './values.ts';

/** An input or a message. */
export interface Addressed {
  readonly instance: number;
  readonly offer: Offer;
}

export interface LocalMove {
  readonly isAccepted: boolean;
  /** The number of the instance's next state, or -1 when the step strays. */
  readonly next: number;
  /** The numbers of its messages, ascending. */
  readonly sent: readonly number[];
  readonly faults: readonly Problem[];
}

const BYTES_PER_MESSAGE = 400;

export class Post {
  /** Every message that has been sent, numbered as they are met. */
  readonly messages: Addressed[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly configuration: TypedConfiguration;
  private readonly instances: readonly Instance[];
  private readonly positions: ReadonlyMap<Value, number>;
  private readonly listed: ReadonlySet<string>;
  private readonly budget: Budget;

  constructor(configuration: TypedConfiguration, instances: readonly Instance[], budget: Budget) {
    this.configuration = configuration;
    this.instances = instances;
    this.positions = new Map(instances.map(({ name }, at) => [name, at]));
    this.listed = new Set(configuration.description.inputs.map(({ instance, action }) => `${instance} ${action}`));
    this.budget = budget;
  }

  private numberOf(message: Addressed): number {
    const key = JSON.stringify(message);
    const known = this.numbers.get(key);
    if (known !== undefined) return known;
    this.budget.reserve(BYTES_PER_MESSAGE + 4 * key.length);
    this.numbers.set(key, this.messages.length);
    return this.messages.push(message) - 1;
  }

  private about(instance: number, action: number): Pick<Problem, 'span'> & { subject: string } {
    const { name, description, spans } = this.configuration.instances[instance].machine;
    return { span: spans.actions[action], subject: `${name}.${description.actions[action].name}` };
  }

  private unlisted(instance: number, actions: readonly number[]): Problem[] {
    const { group, machine } = this.configuration.instances[instance];
    const { name } = this.instances[instance];
    return actions
      .filter((action) => !this.listed.has(`${instance} ${action}`))
      .map((action): Problem => {
        const called = machine.description.actions[action].name;
        return {
          ...this.about(instance, action),
          code: 'PL3904',
          message: `the last step can cause ${name}.${called}, which is not an input, so what follows it was not checked`,
          hint: `completions and timer actions arrive only as inputs. Add \`${group === null ? name : `${group}[*]`}.${called}\` to \`inputs\`.`,
        };
      });
  }

  /** A message's number, or why it is dropped. */
  private send(sender: number, taken: Taken, target: Value, called: string, data: readonly Value[]): number | Problem {
    const about = this.about(sender, taken.offer.action);
    const from = this.instances[sender].name;
    const instance = this.positions.get(target);
    if (instance === undefined) {
      const hint = "give the `Ref` an instance in the configuration's braces, or require that it is not `none`.";
      return { ...about, code: 'PL5404', message: `${from} sends ${called} to none, so the message is lost`, hint };
    }
    const { name, module, paramDomains } = this.instances[instance];
    const action = module.description.actions.findIndex((each) => each.name === called);
    const stray = zipPlaces(paramDomains[action], data).map(outsideDomain).find(Boolean);
    if (!stray) return this.numberOf({ instance, offer: { action, data, claims: null } });
    const domain = stray.value === null ? '' : ` ${showDomain(stray.shape, 'domain')}`;
    return {
      ...about,
      code: 'PL5408',
      message: `${from} sends ${name} ${called} with ${stray.name}: ${stray.value === null ? 'none' : showValue(stray.shape, stray.value)}, outside the receiver's domain${domain}`,
      hint: "the message is dropped. Widen the receiver's `check` domain, or keep the sender from sending this value.",
    };
  }

  /** `current` is the number of the state that the step was taken in. */
  moveOf(instance: number, current: number, taken: Taken): LocalMove {
    if (taken.outcome !== ACCEPTED) return { isAccepted: false, next: current, sent: [], faults: [] };
    const escapes = this.instances[instance].escapesOf(taken);
    const faults = escapes.map((each) => escapeFinding(this.about(instance, taken.offer.action), each));
    if (faults.length > 0) return { isAccepted: true, next: -1, sent: [], faults };
    const sent: number[] = [];
    for (const [, intent] of taken.intents) {
      if (intent.kind === 'send') {
        const result = this.send(instance, taken, intent.target, intent.action, intent.args);
        if (typeof result === 'number') sent.push(result);
        else faults.push(result);
      }
      const completions = intent.kind === 'emit' ? taken.module.description.effects[intent.effect].completions : [];
      faults.push(
        ...this.unlisted(instance, intent.kind === 'after' ? [intent.action] : completions.map(({ action }) => action)),
      );
    }
    return {
      isAccepted: true,
      next: this.instances[instance].numberOf(taken.after),
      sent: sent.sort((a, b) => a - b),
      faults,
    };
  }
}
