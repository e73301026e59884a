import { type Checked, type Module, type Problem, showCount } from '@poly-lang/core';
import type { TypedMachine } from '@poly-lang/lang';
import type { Lowered } from '@poly-lang/lower';
import { type Hearing, judgeSign, judgeWhole } from './judge.ts';
import type { Premise, StandardLibrary } from './properties/retries.ts';
import { SafetyObserver, type Sign } from './properties/safety.ts';
import { Budget, type Host, type Limits, reasonToStop, Stopped } from './search/budget.ts';
import type { Hop } from './search/run.ts';
import { Search } from './search/search.ts';
import type { Difference } from './validation/difference.ts';
import { type Threads, ValidationPool } from './validation/pool.ts';
import { prepareValidator, Validator } from './validation/validator.ts';
import { witnessOf } from './witness/witness.ts';

export interface Progress {
  /** `module.Machine` */
  readonly machine: string;
  readonly states: number;
  readonly transitions: number;
  /** States found and not yet explored. Once it is 0, the properties of whole runs are being judged. */
  readonly waiting: number;
}

export interface Environment {
  readonly limits: Limits;
  readonly host: Host;
  readonly threads: Threads;
  readonly library: StandardLibrary;
  readonly onProgress: (progress: Progress) => void;
}

export interface MachineResult {
  readonly problems: readonly Problem[];
  readonly assumptions: readonly Premise[];
  /** Null when the lowering was refused, since nothing that it counted can be trusted. */
  readonly checked: Omit<Checked, 'file'> | null;
}

function refusal(
  { machine }: Lowered,
  { what, lowered, reference }: Difference,
  witness?: Problem['witness'],
): MachineResult {
  const problem: Problem = {
    code: 'PL2501',
    span: machine.spans.machine,
    subject: machine.name,
    message: `the lowered module and poly-ref disagree on ${what}: the module has ${lowered}, and poly-ref has ${reference}`,
    hint: 'this is a bug in Poly, not in your program. Please report it, with this file.',
    witness,
  };
  return { problems: [problem], assumptions: [], checked: null };
}

/** Null if the work ran to its end, and otherwise what it threw. */
function attempt(work: Promise<void>): Promise<unknown> {
  return work.then(
    () => null,
    (error: unknown) => error,
  );
}

function invalidState(lowered: Lowered, validator: Validator, search: Search, state: number): MachineResult {
  const difference = validator.validate(search.store.words, state * search.store.width);
  if (!difference) throw new Error('a thread found a difference that could not be repeated');
  const path = search.pathTo(state);
  const witness = (run: readonly Hop[]): Problem['witness'] => witnessOf(validator.model, search, run);
  try {
    return refusal(
      lowered,
      difference,
      witness(difference.offer < 0 ? path : [...path, { state, offer: difference.offer }]),
    );
  } catch {
    // What a broken module did in its last step may not be a value at all.
    return refusal(lowered, difference, witness(path));
  }
}

function stoppedEarly({ name, spans }: TypedMachine, { message: why, hint }: Stopped, states: number): Problem {
  const message = `the check of ${name} was stopped ${why}, with ${showCount(states, 'state')} found`;
  return { code: 'PL3903', span: spans.machine, subject: name, message, hint };
}

/** The result of a machine whose turn comes after the time is up or the check is interrupted. Otherwise null. */
export function unstarted(machine: TypedMachine, { limits, host }: Environment): MachineResult | null {
  const stop = reasonToStop(limits, host);
  if (!stop) return null;
  const { name, properties } = machine.description;
  const unknown = properties.map((property) => ({ name: property.name, status: 'unknown' as const }));
  const checked = { name, states: 0, transitions: 0, validated: 0, complete: false, properties: unknown };
  return { problems: [stoppedEarly(machine, stop, 0)], assumptions: [], checked };
}

export async function checkMachine(
  parsed: Module,
  lowered: Lowered,
  { limits, host, threads, library, onProgress }: Environment,
): Promise<MachineResult> {
  const { machine, source } = lowered;
  const job = { parsed, machine: machine.name, source, workPerState: machine.workPerState };
  const validator = await prepareValidator(job);
  if (!(validator instanceof Validator)) return refusal(lowered, validator);

  const { model } = validator;
  const { name, properties } = model.description;
  const counts = () => ({ states: search.store.count, transitions: search.transitions });
  const budget = new Budget(limits, host, () =>
    onProgress({ machine: name, ...counts(), waiting: search.store.count - search.current }),
  );
  const search: Search = new Search(model, budget);
  const sightings = new Map<Sign, Hop>();
  const observer = new SafetyObserver(model, (sign, offer) => {
    sightings.set(sign, { state: search.current, offer });
    sign.wanted = false;
  });
  const pool = new ValidationPool(validator, search.store, job, threads);
  let stop = await attempt(search.run(observer, (from, to) => pool.submit(from, to)));
  await pool.finish();
  // Before any failure of the search is looked at, because a broken module can cause one.
  if (Number.isFinite(pool.firstInvalid)) return invalidState(lowered, validator, search, pool.firstInvalid);

  const hearing: Hearing = {
    machine,
    model,
    search,
    problems: [],
    assumptions: [],
    statuses: properties.map(() => 'unknown'),
  };
  for (const [sign, where] of sightings) await judgeSign(hearing, sign, where, library);
  stop ??= await attempt(judgeWhole(hearing, observer.tested, [...sightings.keys()]));
  if (stop instanceof Stopped) {
    hearing.problems.push(stoppedEarly(machine, stop, search.store.count));
  } else if (stop) {
    throw stop;
  }
  const checked = {
    name,
    ...counts(),
    validated: pool.submitted * model.offers.list.length,
    complete: !stop,
    properties: properties.map((property, at) => ({ name: property.name, status: hearing.statuses[at] })),
  };
  return { problems: hearing.problems, assumptions: hearing.assumptions, checked };
}
