import { copyFileSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type CheckResult, showNumber } from '@poly-lang/core';
import { filesUnder, withTemporaryFolder } from '../files.ts';
import { AUDIT_ROWS } from './audit-rows.ts';
import { EDITOR_ROWS } from './editor-rows.ts';
import { GATE_ROWS } from './gate-rows.ts';
import {
  BARE_NODE,
  execute,
  type Measurement,
  POLY,
  poly,
  type Row,
  race,
  seconds,
  withPeakMemory,
} from './measure.ts';
import { MINE_ROWS } from './mine-rows.ts';
import { RUN_ROWS } from './run-rows.ts';
import { WAVE_ROWS } from './wave-rows.ts';

/** A fast wrong answer is no result, so each run must find the states that the model's file says it has. */
function expectStates(model: string, found: number): number {
  const stated = readFileSync(`bench/${model}.poly`, 'utf8').matchAll(/^\/\/ expect states \S+ (\d+)/gm);
  const expected = Number([...stated].at(-1)?.[1]);
  if (found !== expected) throw new Error(`${model} has ${expected} states, and a run found ${found}.`);
  return found;
}

const statesIn = (json: string): number => (JSON.parse(json) as CheckResult).checked.at(-1)?.states ?? 0;

/** Spin's whole work on the twin of `model`, in a folder. */
function spinOn(
  model: string,
  promela: string,
  defines: readonly string[],
  panFlags: readonly string[],
): (cwd: string) => void {
  return (cwd) => {
    copyFileSync(join('bench', promela), join(cwd, promela));
    execute(['spin', ...defines, '-a', promela], { cwd });
    execute(['gcc', '-O2', '-DNOREDUCE', '-DSAFETY', '-o', 'pan', 'pan.c'], { cwd });
    const { stdout } = execute([join(cwd, 'pan'), '-E', '-n', ...panFlags], { cwd });
    expectStates(model, Number(/(\S+) states, stored/.exec(stdout)?.[1]));
  };
}

const SPIN_TWOPHASE = spinOn('twophase-8', 'twophase.pml', ['-DN=8'], []);

function againstSpin(model: string, spin: (cwd: string) => void, goal: number): Row {
  const measure = (): Measurement => {
    const check = (): number =>
      expectStates(model, statesIn(execute(poly('check', '--json', `bench/${model}.poly`)).stdout));
    const [ours, peer] = race(3, [check, () => withTemporaryFolder(spin)]);
    return { ours: seconds(ours), peer: `Spin ${seconds(peer)}`, figure: ours / peer };
  };
  return { name: model, unit: '×', goal, measure };
}

function memory(): Measurement {
  const start = performance.now();
  const { stdout, peakBytes } = withPeakMemory([POLY, 'check', '--json', 'bench/twophase-9.poly']);
  const states = expectStates('twophase-9', statesIn(stdout));
  const ours = `${showNumber(Math.round(peakBytes / 2 ** 20))} MiB, ${seconds((performance.now() - start) / 1000)}`;
  return { ours, peer: `${showNumber(states)} states`, figure: peakBytes / states };
}

function startUp(): Measurement {
  const [ours, peer] = race(41, [() => execute(poly('check', 'seeds/refund')), () => execute(BARE_NODE)]);
  return { ours: seconds(ours), peer: `node -e 0 ${seconds(peer)}`, figure: ours / peer };
}

function vendorVerify(): Measurement {
  const copies = readdirSync('vendor', { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? [join('vendor', entry.name, 'node_modules')] : [],
  );
  const files = copies.flatMap((copy) => filesUnder(copy).map((path) => join(copy, path)));
  const [whole, bare, peer] = race(21, [
    () => execute(poly('vendor', 'verify')),
    () => execute(BARE_NODE),
    () => execute(['sha256sum', ...files]),
  ]);
  return {
    ours: `${seconds(whole)} less ${seconds(bare)}`,
    peer: `sha256sum ${seconds(peer)}`,
    figure: (whole - bare) / peer,
  };
}

export const ROWS: readonly Row[] = [
  againstSpin('twophase-8', SPIN_TWOPHASE, 1.5),
  againstSpin('counters-6', spinOn('counters-6', 'counters.pml', [], ['-m1100000']), 1.5),
  againstSpin('flash-sale', SPIN_TWOPHASE, 0.5),
  { name: 'twophase-9', unit: ' bytes a state', goal: 64, measure: memory },
  { name: 'start-up', unit: '×', goal: 3, measure: startUp },
  { name: 'vendor-verify', unit: '×', goal: 3, measure: vendorVerify },
  ...EDITOR_ROWS,
  ...MINE_ROWS,
  ...AUDIT_ROWS,
  ...RUN_ROWS,
  ...GATE_ROWS,
  ...WAVE_ROWS,
];
