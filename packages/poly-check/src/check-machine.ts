import type { Module, Problem } from '@poly-lang/core';
import type { TypedMachine } from '@poly-lang/lang';
import { type Lowered, lower } from '@poly-lang/lower';
import { noConclusions } from './conclusions.ts';
import type { Environment } from './environment.ts';
import { examine } from './examine.ts';
import { type Hearing, judgeSign, judgeWhole } from './judge.ts';
import { isOfRuns } from './properties/runs.ts';
import { SafetyObserver, type Sign } from './properties/safety.ts';
import { machineRestsOn } from './rests-on.ts';
import { Budget } from './search/budget.ts';
import type { Hop } from './search/run.ts';
import { Search } from './search/search.ts';
import type { Store } from './search/store.ts';
import {
  attempt,
  disagreement,
  type Examination,
  type Heading,
  type MachineResult,
  type Refusal,
  type Subject,
  stopIn,
} from './subject.ts';
import { ValidationPool } from './validation/pool.ts';
import { prepareValidator, type ValidationJob, Validator } from './validation/validator.ts';
import { witnessOf } from './witness/witness.ts';

function invalidState(heading: Heading, validator: Validator, search: Search, state: number): Refusal {
  const difference = validator.validate(search.store.words, state * search.store.width);
  if (!difference) throw new Error('a thread found a difference that could not be repeated');
  const path = search.pathTo(state);
  const witness = (run: readonly Hop[]): Problem['witness'] => witnessOf(validator.model, search, run);
  try {
    const run = difference.offer < 0 ? path : [...path, { state, offer: difference.offer }];
    return disagreement(heading, difference, witness(run));
  } catch {
    // What a broken module did in its last step may not be a value at all.
    return disagreement(heading, difference, witness(path));
  }
}

/** Throws `Refusal` if the two already disagree on the declarations or the initial state. */
export async function validatorOf(
  heading: Heading,
  parsed: Module,
  { machine, source }: Lowered,
): Promise<{ readonly job: ValidationJob; readonly validator: Validator }> {
  const job = { parsed, machine: machine.name, source, workPerState: machine.workPerState };
  const validator = await prepareValidator(job);
  if (validator instanceof Validator) return { job, validator };
  throw disagreement(heading, validator);
}

async function prepare(heading: Heading, parsed: Module, lowered: Lowered, environment: Environment): Promise<Subject> {
  const { limits, host, threads, library, onProgress } = environment;
  const { job, validator } = await validatorOf(heading, parsed, lowered);
  const { model } = validator;

  async function examineStates(within?: Store): Promise<Examination> {
    const budget = new Budget(limits, host, () => onProgress({ machine: heading.name, ...search.progress }));
    const search: Search = new Search(model, budget, within);
    if (model.description.properties.some(isOfRuns)) search.keepEdges();
    const sightings = new Map<Sign, Hop>();
    const observer = new SafetyObserver(model, (sign, offer) => {
      sightings.set(sign, { state: search.current, offer });
      sign.wanted = false;
    });
    const pool = new ValidationPool(validator, search.store, job, threads);
    let thrown = await attempt(search.run(observer, (from, to) => pool.submit(from, to)));
    await pool.finish();
    // Before any failure of the search is looked at, because a broken module can cause one.
    if (Number.isFinite(pool.firstInvalid)) throw invalidState(heading, validator, search, pool.firstInvalid);

    const hearing: Hearing = { ...noConclusions(lowered.machine), model, search };
    for (const [sign, where] of sightings) await judgeSign(hearing, sign, where, library);
    thrown ??= await attempt(judgeWhole(hearing, observer.tested, [...sightings.keys()], within !== undefined));
    const validated = pool.submitted * model.offers.list.length;
    const { states, transitions } = search.progress;
    return { conclusions: hearing, states, transitions, validated, stop: stopIn(thrown) };
  }
  return { model, examine: examineStates };
}

/** `lowerMachine` is for tests, which break the lowering on purpose. */
export function checkMachine(
  parsed: Module,
  machine: TypedMachine,
  environment: Environment,
  lowerMachine: typeof lower = lower,
): Promise<MachineResult> {
  const heading: Heading = {
    name: machine.description.name,
    kind: 'machine',
    bareName: machine.name,
    span: machine.spans.machine,
    machine,
    restsOn: machineRestsOn(machine),
  };
  return examine(heading, () => prepare(heading, parsed, lowerMachine(machine), environment), environment);
}
