// Runs a machine and its mutant side by side, breadth first. Until they differ they are in the same state, so the
// product of the two is no larger than the original.
import { misfit, placesToJson, showPlaces, type Witness, zipPlaces } from '@poly-lang/core';
import { ACCEPTED, loadModule, lower, type MachineModule, rowOf, widthOf } from '@poly-lang/lower';
import type { State } from '@poly-lang/ref';
import { type Budget, tooLarge } from '../search/budget.ts';
import { type Hop, traceBack } from '../search/run.ts';
import { NOTHING_PENDING, requestsOf } from '../witness/pending.ts';
import { type Telling, tell } from '../witness/witness.ts';
import type { Distinction } from './result.ts';
import type { Program, Start } from './starts.ts';
import { createStepper, type Stepper, type Taken } from './stepper.ts';

/** The states are kept on the heap, as text, and these keep them well inside it. */
const [BYTES_PER_STATE, BYTES_MAX] = [120, 2 ** 30];
const READINGS_MAX = 32;

/** Empty for every rejection: a step that is turned away is so whatever the reason. */
const spell = ({ outcome, next, intents }: Taken): string =>
  outcome === ACCEPTED ? JSON.stringify([next, intents.map(([, intent]) => intent)]) : '';

interface Divergence {
  readonly states: readonly string[];
  readonly run: readonly Hop[];
}

async function diverge(
  { initial, offers }: Start,
  [original, mutant]: readonly Stepper[],
  isInside: (state: State) => boolean,
  workPerState: number,
  budget: Budget,
): Promise<Divergence | null> {
  const states = [JSON.stringify(initial)];
  const arrivals: Hop[] = [{ state: -1, offer: -1 }];
  const seen = new Set(states);
  let bytes = 0;
  for (let state = 0; state < states.length; state++) {
    const values: State = JSON.parse(states[state]);
    original.enter(values);
    mutant.enter(values);
    for (const offer of offers.keys()) {
      const taken = original.take(offer);
      if (spell(taken) !== spell(mutant.take(offer))) {
        const path = traceBack(
          state,
          (each) => arrivals[each].state,
          (each) => arrivals[each],
        );
        return { states, run: [...path, { state, offer }] };
      }
      if (taken.outcome !== ACCEPTED) continue;
      const key = JSON.stringify(taken.next);
      if (seen.has(key) || !isInside(taken.next)) continue;
      if (states.length >= budget.limits.maxStates) throw budget.stateLimit();
      budget.reserve(BYTES_PER_STATE + key.length);
      bytes += BYTES_PER_STATE + key.length;
      if (bytes > BYTES_MAX) throw tooLarge();
      seen.add(key);
      states.push(key);
      arrivals.push({ state, offer });
    }
    if (budget.due(workPerState)) await budget.breathe();
  }
  return null;
}

function witnessOf(module: MachineModule, { offers }: Start, stepper: Stepper, { states, run }: Divergence): Witness {
  const { description, intentForms } = module;
  const requests = requestsOf(
    description,
    intentForms.flatMap((form) => (form.kind === 'after' ? [form.action] : [])),
  );
  let readings = [NOTHING_PENDING];
  const valuesIn = (state: number): State => JSON.parse(states[state]);
  const telling: Telling = {
    width: widthOf(rowOf(description.fields)),
    start: (state) => ({
      initial: placesToJson(description.fields, valuesIn(state)),
      initialText: showPlaces(description.fields, valuesIn(state)),
    }),
    step({ state, offer }, inRun, kept) {
      stepper.enter(valuesIn(state));
      const intents = stepper.take(offer).intents.map(([, intent]) => intent);
      const given = readings.flatMap((pending) => requests.given(pending, offers[offer])).slice(0, READINGS_MAX);
      readings = (given.length > 0 ? given : readings).map((pending) => requests.asking(pending, intents));
      // What was asked for in steps that are left out cannot be told.
      const isUnsolicited = given.length === 0 && inRun === kept && !run[0].skipped;
      return { ...stepper.tell(offer), ...(isUnsolicited && { unsolicited: true as const }) };
    },
  };
  return tell(telling, run);
}

/** Null if the two behave the same from this start. Throws `Stopped` at a limit. */
export async function distinguish(
  start: Start,
  original: Program,
  mutant: Program,
  budget: Budget,
): Promise<Distinction | null> {
  const { description, workPerState } = start.machineIn(original);
  const sources = [original, mutant].map((program) => lower(start.machineIn(program)).source);
  if (sources[0] === sources[1]) return null;
  const modules = await Promise.all(sources.map(loadModule));
  const steppers = modules.map((module) => createStepper(module, start.self, start.offers));
  // Offered more than its configuration sends it, an instance may leave what was checked.
  const isInside = (state: State): boolean =>
    zipPlaces(description.fields, state).every((part) => !misfit(part, 'type') && !misfit(part, 'domain'));
  const divergence = await diverge(start, steppers, isInside, 20 * (1 + workPerState), budget);
  if (!divergence) return null;
  const instead = steppers[1].tell(divergence.run[divergence.run.length - 1].offer);
  return {
    machine: description.name,
    ...(start.instance !== undefined && { instance: start.instance }),
    witness: witnessOf(modules[0], start, steppers[0], divergence),
    instead,
  };
}
