// One mutant, put to the check.
import { type CheckResult, type Code, verdictOf } from '@poly-lang/core';
import { analyze } from '@poly-lang/lang';
import { checkInputs, type Input } from '../check-sources.ts';
import type { Environment } from '../environment.ts';
import { Budget, Stopped } from '../search/budget.ts';
import { distinguish } from './distinguish.ts';
import type { Catch, Distinction, Mutant } from './result.ts';
import type { Program, Start } from './starts.ts';

/** A file whose properties judge a mutant: its own, or one with a configuration of its machines. */
export interface Judge {
  readonly input: Input;
  readonly program: Program;
  readonly starts: () => readonly Start[];
}

export interface Court {
  /** The first is the file that is mutated. */
  readonly judges: readonly Judge[];
  readonly environment: Environment;
  /** The most states that any search of the originals had. */
  readonly states: number;
}

export type Outcome = Pick<Mutant, 'status' | 'caughtBy' | 'reason'> & Partial<Distinction>;

const PROPERTY_CODES: readonly Code[] = [
  'PL3001',
  'PL3002',
  'PL3003',
  'PL3004',
  'PL3301',
  'PL3902',
  'PL4001',
  'PL5401',
];
/** After these a search has not seen every state, so what it did not meet proves nothing. */
const CUT_SHORT: readonly Code[] = ['PL3102', 'PL3901', 'PL3903', 'PL5301'];
const NEVER_MET: readonly Code[] = ['PL3004', 'PL3902'];

/** A mutant can have far more states than its original. One that is caught by then is searched no further. */
const statesAtFirst = (original: number): number => 10 * original + 20_000;

function catchesIn({ diagnostics }: CheckResult): Catch[] {
  const cutShort = diagnostics.filter(({ code }) => CUT_SHORT.includes(code));
  const catches = diagnostics.flatMap(({ code, machine = '', file, subject }): Catch[] => {
    const isCatch = NEVER_MET.includes(code)
      ? !cutShort.some((each) => each.machine === machine)
      : verdictOf(code) === 'FINDINGS';
    return isCatch ? [{ machine, file, property: PROPERTY_CODES.includes(code) ? subject : null, code }] : [];
  });
  return [...new Map(catches.map((each) => [JSON.stringify(each), each])).values()];
}

function inputsWith(text: string, [own, ...users]: Court['judges']): Input[] {
  const withMutant = ({ input }: Judge): Input => ({
    ...input,
    neighbours: () =>
      (input.neighbours?.() ?? []).map((each) => (each.text === own.input.text ? { ...each, text } : each)),
  });
  return [{ ...own.input, text }, ...users.map(withMutant)];
}

async function checkMutant(inputs: readonly Input[], { environment, states }: Court): Promise<CheckResult> {
  const maxStates = statesAtFirst(states);
  if (maxStates < environment.limits.maxStates) {
    const result = await checkInputs(inputs, { ...environment, limits: { ...environment.limits, maxStates } });
    if (catchesIn(result).length > 0 || result.checked.every(({ complete }) => complete)) return result;
  }
  return checkInputs(inputs, environment);
}

async function distinction(mutants: readonly Program[], { judges, environment }: Court): Promise<Distinction | null> {
  for (const [at, { program, starts }] of judges.entries()) {
    for (const start of starts()) {
      const found = await distinguish(start, program, mutants[at], new Budget(environment.limits, environment.host));
      if (found) return found;
    }
  }
  return null;
}

/** Null if the text is not a valid program. */
export async function tryMutant(text: string, court: Court): Promise<Outcome | null> {
  const inputs = inputsWith(text, court.judges);
  const mutants = inputs.map((input) => analyze(input.text, input)).filter((analysis) => analysis.ok);
  if (mutants.length < inputs.length) return null;
  const result = await checkMutant(inputs, court);
  const caughtBy = catchesIn(result);
  if (caughtBy.length > 0) return { status: 'caught', caughtBy };
  const stop = result.diagnostics.find(({ code }) => code === 'PL3903' || verdictOf(code) === 'REFUSED');
  if (stop) return { status: 'unknown', caughtBy, reason: `${stop.code} ${stop.message}` };
  try {
    const found = await distinction(mutants, court);
    if (!found) return { status: 'same', caughtBy };
    const bound = result.diagnostics.find(({ code }) => !NEVER_MET.includes(code));
    if (!bound) return { status: 'survived', caughtBy, ...found };
    return { status: 'strayed', caughtBy, reason: `${bound.code} ${bound.message}`, ...found };
  } catch (error) {
    if (!(error instanceof Stopped)) throw error;
    return {
      status: 'unknown',
      caughtBy,
      reason: `PL3903 its comparison with the original was stopped ${error.message}`,
    };
  }
}
