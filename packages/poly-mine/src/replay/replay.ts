// Runs each case of a log through a machine, up to its first event that the machine does not accept.
import { Failure, showCount, type Value, valueToJson } from '@poly-lang/core';
import type { Reference, State } from '@poly-lang/ref';
import type { Log } from '../read/log.ts';
import type { Comparison, Departure, DepartureGroup } from '../result.ts';
import { caseCount } from '../shared/index.ts';
import { ILL_TYPED, type Input, inputsOf } from './inputs.ts';
import { actionsFor } from './machines.ts';
import { type Outcome, Stepper } from './stepper.ts';

const LOOK_AHEAD = { events: 50, identities: 8 } as const;
const BREATH_INTERVAL_MS = 100;

export interface Replay {
  readonly comparison: Comparison;
  /** By the case's position. */
  readonly departures: ReadonlyMap<number, Departure>;
  readonly notes: readonly string[];
}

export interface Watchers {
  readonly signal: AbortSignal;
  readonly onProgress?: (line: string) => void;
}

type Stop = { readonly event: number; readonly states: readonly State[]; readonly reason: string | null };

function runnerOf(
  log: Log,
  reference: Reference,
  inputs: readonly (readonly Input[])[],
  stepper: Stepper,
): (at: number) => Stop | null {
  const { starts, steps } = log;
  const actionOf = actionsFor(log.activities, reference.description);
  const initial = [reference.initial];
  let [event, end] = [0, 0];
  const named = (): string[] => {
    const found = new Set<string>();
    for (
      let next = event;
      next < Math.min(end, event + LOOK_AHEAD.events) && found.size < LOOK_AHEAD.identities;
      next++
    ) {
      for (const { shape, read } of inputs[actionOf[steps[next]]] ?? []) {
        const value = shape.kind === 'identity' && read?.(next);
        if (typeof value === 'string') found.add(value);
      }
    }
    return [...found];
  };
  const take = (states: readonly State[], action: number): Outcome => {
    if (action < 0) return 'no-such-action';
    const given = inputs[action].map(({ read }) => read?.(event));
    const wrong = given.indexOf(ILL_TYPED);
    if (wrong >= 0) return `ill-typed: ${inputs[action][wrong].name}`;
    return stepper.step(states, action, inputs[action], given as (Value | undefined)[], named);
  };
  return (at) => {
    let states: readonly State[] = initial;
    for (event = starts[at], end = starts[at + 1]; event < end; event++) {
      const outcome = take(states, actionOf[steps[event]]);
      if (outcome === null || typeof outcome === 'string') return { event, states, reason: outcome };
      states = outcome;
    }
    return null;
  };
}

function unreadInputs(log: Log, { description }: Reference, inputs: readonly (readonly Input[])[]): string[] {
  const used = new Set(actionsFor(log.activities, description));
  const unread = description.actions.flatMap(({ name }, action) =>
    inputs[action].flatMap((input) => (used.has(action) && !input.read ? [`${input.name} of ${name}`] : [])),
  );
  return unread.length > 0 ? [`no column gives ${unread.join(', ')}, so every value was tried`] : [];
}

export async function replay(log: Log, reference: Reference, { signal, onProgress }: Watchers): Promise<Replay> {
  const { name, actions, fields } = reference.description;
  const inputs = actions.map((action) => inputsOf(action, reference, log));
  const stepper = new Stepper(reference);
  const run = runnerOf(log, reference, inputs, stepper);
  const expectedIn = (states: readonly State[]): string[] =>
    actions.flatMap(({ name }, action) =>
      typeof stepper.step(
        states,
        action,
        inputs[action],
        inputs[action].map(() => undefined),
        () => [],
      ) === 'string'
        ? []
        : [name],
    );
  const [departures, undecided] = [new Map<number, Departure>(), [] as string[]];
  const groups = new Map<string, DepartureGroup & { cases: string[] }>();
  let breathedMs = performance.now();
  for (let at = 0; at < caseCount(log); at++) {
    if (performance.now() - breathedMs > BREATH_INTERVAL_MS) {
      onProgress?.(`replaying: ${showCount(at, 'case')}`);
      await new Promise((resume) => setImmediate(resume));
      if (signal.aborted) throw new Failure('Interrupted before the log was replayed.');
      breathedMs = performance.now();
    }
    const stop = run(at);
    if (!stop) continue;
    const { event, states, reason } = stop;
    if (reason === null) {
      undecided.push(log.caseIds[at]);
      continue;
    }
    const activity = log.activities[log.steps[event]];
    departures.set(at, { step: event - log.starts[at] + 1, line: log.lines[event], activity, reason });
    const isSettled = fields.length > 0 && new Set(states.map(([first]) => JSON.stringify(first))).size === 1;
    const where = isSettled ? Object.fromEntries([[fields[0].name, valueToJson(fields[0].shape, states[0][0])]]) : {};
    const key = JSON.stringify([activity, reason, where]);
    const group = groups.get(key) ?? { activity, reason, at: where, expected: expectedIn(states), cases: [] };
    groups.set(key, group);
    group.cases.push(log.caseIds[at]);
  }
  const comparison = {
    name,
    replayed: caseCount(log) - departures.size - undecided.length,
    departed: departures.size,
    undecided,
    departures: [...groups.values()].sort((a, b) => b.cases.length - a.cases.length),
  };
  return { comparison, departures, notes: unreadInputs(log, reference, inputs) };
}
