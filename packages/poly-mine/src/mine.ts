// The whole command: read the log once, learn from it or compare it with a program, and write what was found.
import { join } from 'node:path';
import { checkSources, type Environment, type Input } from '@poly-lang/check';
import { refuseUnknownSettings } from '@poly-lang/check/survey';
import { type Diagnostic, Failure, type Verdict } from '@poly-lang/core';
import { readPrograms } from '@poly-lang/project/programs';
import { type LearntRules, learnMachine, learnRules } from './learn.ts';
import { Miners } from './miners.ts';
import { namedRule } from './named-rule.ts';
import { type OutFolder, PROGRAM_FILE, requireRoom, writeLaunches, writeResult } from './out-folder.ts';
import type { Log, ReadOptions } from './read/log.ts';
import { readLog } from './read/read-log.ts';
import { fieldsReadBy } from './replay/inputs.ts';
import { likeliestMachine, machinesIn, namedMachines, type Runnable } from './replay/machines.ts';
import { type Replay, replay } from './replay/replay.ts';
import type { Comparison, MineResult } from './result.ts';
import { caseCount, casesNeededFor, type Standing } from './shared/index.ts';

const DEFAULT_CONFIDENCE = 0.9;

/** With fewer, a fifth of the cases is too few to hold out. */
const CASES_MIN = 30;

export interface MineOptions extends Omit<ReadOptions, 'keepsText'> {
  readonly cwd: string;
  /** Which absolute paths the program that `against` names may lead to. */
  readonly mayRead?: (path: string) => boolean;
  readonly out?: string;
  readonly against?: string;
  readonly machine?: string;
  /** Other values for the constants of the program that `against` names. */
  readonly set?: ReadonlyMap<string, string>;
  readonly confidence?: number;
  readonly exact?: boolean;
  /** Called once the log is read, so that Ctrl-C can end a read that is blocked on a pipe. */
  readonly prepare: () => { readonly environment: Environment; readonly signal: AbortSignal };
}

/** The miners did not give an answer. `launches` says how each one ended. */
export class MiningFailure extends Failure {
  readonly launches: MineResult['launches'];

  constructor(message: string, launches: MineResult['launches']) {
    super(message);
    this.launches = launches;
  }
}

const NO_RULES: LearntRules = { rules: [], provisional: [], dropped: [], droppedCount: 0, brokenIn: new Map() };
const NO_MACHINE: Standing = { property: null, unstated: 'no machine was mined' };

interface Findings {
  readonly verdict: Verdict;
  readonly learnt?: LearntRules;
  readonly standings?: readonly Standing[];
  readonly replayed?: Replay;
  readonly machine?: MineResult['machine'];
  readonly against?: MineResult['against'];
  readonly diagnostics?: readonly Diagnostic[];
}

const casesNeeded = ({ confidence = DEFAULT_CONFIDENCE }: MineOptions): number =>
  Math.max(CASES_MIN, casesNeededFor(confidence));

function resultOf(log: Log, findings: Findings, miners: Miners, options: MineOptions): MineResult {
  const {
    verdict,
    learnt = NO_RULES,
    standings,
    replayed,
    machine = null,
    against = null,
    diagnostics = [],
  } = findings;
  const rules = learnt.rules.map((rule, at) => ({
    ...namedRule(rule, log.activities),
    ...(standings?.[at] ?? NO_MACHINE),
    brokenBy: [] as string[],
  }));
  for (const [at, broken] of learnt.brokenIn) for (const rule of broken) rules[rule].brokenBy.push(log.caseIds[at]);
  const unusual = new Set([...learnt.brokenIn.keys(), ...(replayed?.departures.keys() ?? [])]);
  return {
    verdict,
    cases: caseCount(log),
    events: log.steps.length,
    activities: log.activities.length,
    casesNeeded: casesNeeded(options),
    columns: log.columns,
    notes: [...log.notes, ...(replayed?.notes ?? [])],
    skipped: log.skipped,
    rules,
    dropped: learnt.dropped.map((rule) => ({ ...namedRule(rule, log.activities), reason: rule.reason })),
    droppedCount: learnt.droppedCount,
    machine,
    against,
    exceptions: [...unusual]
      .sort((a, b) => a - b)
      .map((at) => ({
        case: log.caseIds[at],
        breaks: (learnt.brokenIn.get(at) ?? []).map((rule) => rules[rule].id),
        departure: replayed?.departures.get(at) ?? null,
      })),
    diagnostics,
    launches: miners.launches,
    files: [],
  };
}

function verdictOf({ replayed, departed, undecided }: Comparison): Verdict {
  if (departed > 0) return 'FINDINGS';
  return undecided.length > 0 ? 'INCONCLUSIVE' : replayed === 0 ? 'UNDERPOWERED' : 'CLEAN';
}

interface Program {
  readonly machines: readonly Runnable[];
  readonly refused: readonly Input[];
}

function programOf(path: string, { cwd, mayRead, machine, set }: MineOptions): Program {
  const sources = readPrograms([path], cwd, mayRead).map((source) => ({ ...source, set }));
  refuseUnknownSettings(sources);
  const found = sources.map((source) => (source.problem ? null : machinesIn(source)));
  const refused = sources.filter((_, at) => found[at] === null);
  return {
    refused,
    machines:
      refused.length > 0
        ? []
        : namedMachines(
            found.flatMap((each) => each ?? []),
            path,
            machine,
          ),
  };
}

async function find(
  log: Log,
  program: Program | null,
  miners: Miners,
  options: MineOptions,
  prepared: ReturnType<MineOptions['prepare']>,
): Promise<Findings> {
  const { confidence = DEFAULT_CONFIDENCE, exact = false, onProgress, out = '' } = options;
  if (program?.refused.length) {
    const { verdict, diagnostics } = await checkSources(program.refused, prepared.environment);
    return { verdict, diagnostics };
  }
  const chosen = program && likeliestMachine(program.machines, log.activities);
  const learnt =
    caseCount(log) >= casesNeeded(options) ? await learnRules(log, miners, { confidence, exact }) : undefined;
  if (chosen) {
    const replayed = await replay(log, chosen.reference, { ...prepared, onProgress });
    return {
      verdict: verdictOf(replayed.comparison),
      learnt,
      replayed,
      against: { file: chosen.file, ...replayed.comparison },
    };
  }
  if (!learnt) return { verdict: 'UNDERPOWERED' };
  const { check, ...flow } = await learnMachine(log, learnt, {
    ...prepared,
    miners,
    onProgress,
    file: join(out, PROGRAM_FILE),
  });
  return { verdict: check.verdict, diagnostics: check.diagnostics, learnt, ...flow };
}

/** Throws `Failure` when the log cannot be read, a miner gives no answer, or the output cannot be written. */
export async function mine(file: string, options: MineOptions): Promise<MineResult> {
  const { cwd, out, against } = options;
  const folder: OutFolder | null = out === undefined ? null : { path: out, cwd };
  if (folder) requireRoom(folder, against === undefined);
  const program = against === undefined ? null : programOf(against, options);
  const keepsText = program ? fieldsReadBy(program.machines.map(({ reference }) => reference)) : undefined;
  const log = await readLog(file, cwd, { ...options, keepsText });
  const prepared = options.prepare();
  const miners = new Miners({ signal: prepared.signal, onProgress: options.onProgress });
  const findings = await find(log, program, miners, options, prepared)
    .then((found) => {
      if (prepared.signal.aborted) throw new Failure('Interrupted before the result was written.');
      return found;
    })
    .catch((error: unknown) => {
      if (folder && miners.launches.length > 0) writeLaunches(folder, miners.launches);
      throw error instanceof Failure ? new MiningFailure(error.message, miners.launches) : error;
    });
  const result = resultOf(log, findings, miners, options);
  return folder && (findings.learnt || findings.against) ? { ...result, files: writeResult(folder, result) } : result;
}
