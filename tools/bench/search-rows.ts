// The checker's rows: beside Spin on the same model, and a property of whole runs beside an invariant alone.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CheckResult, showNumber } from '@poly-lang/core';
import { withTemporaryFolder } from '../files.ts';
import { execute, type Measurement, POLY, poly, type Row, race, seconds, withPeakMemory } from './measure.ts';

const pathOf = (model: string): string => `bench/${model}.poly`;

/** A fast wrong answer is no result, so each run must find the states that the model's file says it has. */
function expectStates(model: string, found: number): number {
  const stated = readFileSync(pathOf(model), 'utf8').matchAll(/^\/\/ expect states \S+ (\d+)/gm);
  const expected = Number([...stated].at(-1)?.[1]);
  if (found !== expected) throw new Error(`${model} has ${expected} states, and a run found ${found}.`);
  return found;
}

/** A property that is broken or vacuous can be judged without going through the whole graph. */
function expectClean(model: string, json: string): number {
  const { states = 0, properties = [] } = (JSON.parse(json) as CheckResult).checked.at(-1) ?? {};
  const open = properties.find(({ status }) => status !== 'holds');
  if (open) throw new Error(`${open.name} of ${model} is ${open.status}, and must hold.`);
  return expectStates(model, states);
}

const check = (model: string, path = pathOf(model)): number =>
  expectClean(model, execute(poly('check', '--json', path)).stdout);

interface Twin {
  readonly model: string;
  readonly promela: string;
  readonly defines?: readonly string[];
  readonly panFlags?: readonly string[];
}

/** Spin's whole work. */
function spin({ model, promela, defines = [], panFlags = [] }: Twin): void {
  withTemporaryFolder((cwd) => {
    copyFileSync(join('bench', promela), join(cwd, promela));
    execute(['spin', ...defines, '-a', promela], { cwd });
    execute(['gcc', '-O2', '-DNOREDUCE', '-DSAFETY', '-o', 'pan', 'pan.c'], { cwd });
    const { stdout } = execute([join(cwd, 'pan'), '-E', '-n', ...panFlags], { cwd });
    if (!stdout.includes('errors: 0')) throw new Error(`Spin found an error in ${promela}.`);
    expectStates(model, Number(/(\S+) states, stored/.exec(stdout)?.[1]));
  });
}

function againstSpin(twin: Twin, { model = twin.model, goal = 1, rounds = 3 } = {}): Row {
  const measure = (): Measurement => {
    const [ours, peer] = race(rounds, [() => check(model), () => spin(twin)]);
    return { ours: seconds(ours), peer: `Spin ${seconds(peer)}`, figure: ours / peer };
  };
  return { name: model, unit: '×', goal, measure };
}

function memory(): Measurement {
  const { stdout, peakBytes } = withPeakMemory([POLY, 'check', '--json', pathOf('twophase-9')]);
  const states = expectClean('twophase-9', stdout);
  const ours = `${showNumber(Math.round(peakBytes / 2 ** 20))} MiB`;
  return { ours, peer: `${showNumber(states)} states`, figure: peakBytes / states };
}

/** The model's last machine with `invariant` added, beside the same with `property` too. */
function besideInvariant(name: string, model: string, property: string, invariant = ''): Row {
  const measure = (): Measurement =>
    withTemporaryFolder((folder) => {
      const text = readFileSync(pathOf(model), 'utf8');
      const jobs = [`${invariant}\n${property}`, invariant].map((added, at) => {
        const path = join(folder, `${at}.poly`);
        writeFileSync(path, `${text.slice(0, text.lastIndexOf('}'))}${added}\n}\n`);
        return () => check(model, path);
      });
      const [ours, peer] = race(3, jobs);
      return { ours: seconds(ours), peer: `an invariant ${seconds(peer)}`, figure: ours / peer };
    });
  return { name, unit: '×', goal: 3, measure };
}

const TWOPHASE_8: Twin = { model: 'twophase-8', promela: 'twophase.pml', defines: ['-DN=8'] };

export const SEARCH_ROWS: readonly Row[] = [
  againstSpin(TWOPHASE_8),
  // Spin's hash table gets three slots a state, as Poly's has.
  againstSpin({ model: 'twophase-9', promela: 'twophase.pml', defines: ['-DN=9'], panFlags: ['-w25'] }, { rounds: 1 }),
  { name: 'state-memory', unit: ' bytes a state', goal: 64, measure: memory },
  againstSpin({ model: 'counters-6', promela: 'counters.pml', panFlags: ['-m1100000'] }),
  // Spin is ahead here; docs/performance.md has the profile.
  { ...againstSpin({ model: 'orders-4', promela: 'orders.pml' }), goal: null },
  againstSpin({ model: 'flash-sale-7', promela: 'flash-sale.pml' }),
  againstSpin(TWOPHASE_8, { model: 'flash-sale', goal: 0.5 }),
  besideInvariant(
    'liveness',
    'counters-6',
    'liveness wraps: forall i in 0..5: c[i] > 0 leads to c[i] == 0 under fair { Inc(*), Reset(*) }',
    'invariant in-range: forall i in 0..5: c[i] <= 9',
  ),
  besideInvariant(
    'liveness-dense',
    'twophase-8',
    `liveness all-decide: forall r in 0..7: rm[r] == Prepared leads to rm[r] in { Committed, Aborted }
       under fair { TMAbort, RMRcvCommit(*), RMRcvAbort(*) }`,
  ),
  besideInvariant('path', 'parcels-6', 'path property nine-at-most: count("ship") <= 9 per order'),
  besideInvariant(
    'path-wide',
    'orders-4',
    'path property paid-once: count("charge") <= 1 && count("refund") <= 1 && before("charge", "refund") per order',
  ),
];
