// Takes one event. Where the log does not give a value, each is tried, so a case may be in any of several states.
import { misfit, type Value } from '@poly-lang/core';
import type { Reference, State } from '@poly-lang/ref';
import { rowsOf, valuesOf } from './domains.ts';
import type { Input } from './inputs.ts';

/** For one event. */
const TRIES_MAX = 200_000;
const REMEMBERED_MAX = 20_000;
const STRANGERS = 2;

/** The states after it, the reason that it is refused, or null when there was too much to try. */
export type Outcome = readonly State[] | string | null;

export class Stepper {
  readonly #reference: Reference;
  readonly #remembered = new Map<string, Outcome>();
  readonly #keys = new WeakMap<readonly State[], number>();
  readonly #sets = new Map<string, readonly State[]>();
  #setCount = 0;

  constructor(reference: Reference) {
    this.#reference = reference;
  }

  #stepOne(state: State, action: number, values: readonly Value[]): State | string {
    const { actions, fields } = this.#reference.description;
    const { params, claims } = actions[action];
    const offer = claims
      ? { action, data: values.slice(0, params.length), claims: values.slice(params.length) }
      : { action, data: values, claims: null };
    const step = this.#reference.step(state, offer);
    if (step.outcome !== 'accepted') return step.outcome === 'rejected' ? step.reason : 'unhandled';
    const next = this.#reference.next(state, step);
    for (let at = 0; at < step.writeCount; at++) {
      const { field } = step.writes[at];
      const { name, shape } = fields[field];
      const canStray = shape.kind === 'int' || Array.isArray(next[field]);
      if (canStray && misfit({ name, shape, value: next[field] }, 'type')) return 'outside-field-type';
    }
    return next;
  }

  /** One array for each set of states, so that what follows it can be remembered. */
  #shared(states: readonly State[]): readonly State[] {
    if (this.#keys.has(states)) return states;
    const text = JSON.stringify(states);
    const known = this.#sets.get(text);
    if (known) return known;
    this.#sets.set(text, states);
    this.#keys.set(states, this.#setCount++);
    return states;
  }

  #tryAll(
    states: readonly State[],
    action: number,
    inputs: readonly Input[],
    given: readonly (Value | undefined)[],
    named: readonly string[],
  ): Outcome {
    const [reached, reasons] = [new Map<string, State>(), new Map<string, number>()];
    let tries = 0;
    for (const state of states) {
      const held = (state as unknown[]).flat(20).filter((value) => typeof value === 'string');
      const strangers = Array.from({ length: held.length + STRANGERS }, (_, at) => `unknown ${at + 1}`);
      const identities = [
        ...new Set([...strangers.filter((name) => !held.includes(name)).slice(0, STRANGERS), ...held, ...named]),
      ];
      const domains = inputs.map(({ shape }, at) => {
        const value = given[at];
        return () => (value === undefined ? valuesOf(shape, identities) : [value]);
      });
      for (const values of rowsOf(domains)) {
        if (++tries > TRIES_MAX) return null;
        const next = this.#stepOne(state, action, values);
        if (typeof next !== 'string') reached.set(JSON.stringify(next), next);
        else reasons.set(next, (reasons.get(next) ?? 0) + 1);
      }
    }
    if (reached.size > 0) return this.#shared([...reached.keys()].sort().map((key) => reached.get(key) ?? []));
    return [...reasons].reduce((most, each) => (each[1] > most[1] ? each : most))[0];
  }

  /** `named` gives the identities that the case goes on to name, any of which an unknown one may be. */
  step(
    states: readonly State[],
    action: number,
    inputs: readonly Input[],
    given: readonly (Value | undefined)[],
    named: () => readonly string[],
  ): Outcome {
    if (states.length === 1 && !given.includes(undefined)) {
      const next = this.#stepOne(states[0], action, given as Value[]);
      return typeof next === 'string' ? next : [next];
    }
    if (this.#remembered.size > REMEMBERED_MAX) for (const table of [this.#remembered, this.#sets]) table.clear();
    const mayBeAnyone = inputs.some(
      ({ shape }, at) => given[at] === undefined && !['int', 'bool', 'conf'].includes(shape.kind),
    );
    const others = mayBeAnyone ? named() : [];
    const key = JSON.stringify([
      this.#keys.get(this.#shared(states)),
      action,
      given.map((value) => (value === undefined ? {} : value)),
      others,
    ]);
    if (!this.#remembered.has(key)) this.#remembered.set(key, this.#tryAll(states, action, inputs, given, others));
    return this.#remembered.get(key) ?? null;
  }
}
