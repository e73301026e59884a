// What is learnt from a log: its rules, and a machine that is then checked and made to replay the log.
import { checkSources, type Environment } from '@poly-lang/check';
import type { CheckResult } from '@poly-lang/core';
import type { Miners } from './miners.ts';
import type { Log } from './read/log.ts';
import { machinesIn } from './replay/machines.ts';
import { type Replay, replay, type Watchers } from './replay/replay.ts';
import type { MinedMachine } from './result.ts';
import { breaches, caseCount, type Rule, type RuleAnswer, type RuleRequest, type Standing } from './shared/index.ts';

export interface LearntRules extends RuleAnswer {
  /** By the case's position, the positions of the rules that it breaks. */
  readonly brokenIn: ReadonlyMap<number, readonly number[]>;
}

export async function learnRules(log: Log, miners: Miners, request: RuleRequest): Promise<LearntRules> {
  const answer = await miners.rules(log, request);
  const positions = answer.rules.flatMap(({ broken }, at) => (broken > 0 ? [at] : []));
  const brokenIn = new Map<number, number[]>();
  for (const [at, broken] of breaches(
    log,
    positions.map((position) => answer.rules[position]),
  ))
    brokenIn.set(
      at,
      broken.map((rule) => positions[rule]),
    );
  return { ...answer, brokenIn };
}

export interface LearntMachine {
  readonly machine: MinedMachine;
  readonly check: CheckResult;
  readonly standings: readonly Standing[];
  readonly replayed: Replay;
}

export interface MachineSetting extends Watchers {
  readonly miners: Miners;
  readonly environment: Environment;
  /** What the program is called in its diagnostics. */
  readonly file: string;
}

export async function learnMachine(
  log: Log,
  { rules, provisional, brokenIn }: LearntRules,
  setting: MachineSetting,
): Promise<LearntMachine> {
  const { program, actions, standings, ...quality } = await setting.miners.flow(log, [...rules, ...provisional]);
  const source = { file: setting.file, text: program };
  setting.onProgress?.('checking the machine');
  const check = await checkSources([source], setting.environment);
  const [runnable] = machinesIn(source) ?? [];
  if (!runnable) throw new Error(`the flow-miner's program is refused: ${check.diagnostics[0].message}`);
  const replayed = await replay(log, runnable.reference, setting);

  const isFirm = (rule: Rule): boolean => !rule.tolerated;
  const leftOut = new Set(
    [...brokenIn].flatMap(([at, broken]) => (broken.some((rule) => isFirm(rules[rule])) ? [at] : [])),
  );
  for (const [at, { line, reason }] of replayed.departures)
    if (!leftOut.has(at)) throw new Error(`the mined machine refuses line ${line}, which it learnt from: ${reason}`);
  const { states = 0, transitions = 0 } = check.checked[0] ?? {};
  const machine: MinedMachine = {
    ...replayed.comparison,
    ...quality,
    states,
    transitions,
    learntFrom: caseCount(log) - leftOut.size,
    actions: Object.fromEntries(log.activities.map((activity, at) => [activity, actions[at]])),
    program,
  };
  return { machine, check, standings, replayed };
}
