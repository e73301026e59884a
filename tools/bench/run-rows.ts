// The runtime's rows. Every commit is durable, and each side has a process and a store of its own.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { showNumber } from '@poly-lang/core';
import { writeFile } from '../files.ts';
import { type Postgres, startPostgres } from '../postgres.ts';
import { execute, type Measurement, median, PLAIN_NODE, poly, type Row } from './measure.ts';

const DBOS = '@dbos-inc/dbos-sdk@5.3.0';
const SIZES = [100_000, 1_000_000];

const COUNTER = `module bench
service machine Counter {
  state { total: 0..999 = 0 }
  action Add(n: 1..3)
  on Add(n) { total' = (total + n) % 1000 }
}`;

type Dialect = 'sqlite' | 'postgres';

interface Place {
  readonly folder: string;
  /** A new project, and an empty store. */
  readonly fresh: () => [project: string, store: string];
}

async function inPlace<Result>(dialect: Dialect, use: (place: Place) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'poly-bench-'));
  let server: Postgres | undefined;
  function fresh(): [string, string] {
    const project = mkdtempSync(join(folder, 'counter-'));
    writeFile(join(project, 'counter.poly'), COUNTER);
    execute(poly('admit', project, '--dev'));
    return [project, server?.createDatabase() ?? join(project, 'store.db')];
  }
  try {
    server = dialect === 'postgres' ? await startPostgres() : undefined;
    return await use({ folder, fresh });
  } finally {
    await server?.stop();
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Not `execute`, which would keep the server's log from being read. */
async function job(...args: string[]): Promise<number> {
  const { stdout } = await promisify(execFile)(process.execPath, ['tools/bench/run-job.js', ...args], {
    env: { ...process.env, ...PLAIN_NODE },
  });
  return Number(stdout.trim().split('\n').at(-1));
}

/** The median of each job's figures. They take turns. */
async function inTurns(rounds: number, jobs: readonly (() => Promise<number>)[]): Promise<number[]> {
  const figures = jobs.map((): number[] => []);
  for (let round = 0; round < rounds; round++) for (const [at, each] of jobs.entries()) figures[at].push(await each());
  return figures.map(median);
}

const perSecond = (rate: number): string => `${showNumber(Math.round(rate))} a second`;

function stepRate(dialect: Dialect): Promise<Measurement> {
  return inPlace(dialect, async ({ folder, fresh }) => {
    if (dialect === 'postgres')
      execute(['npm', 'install', '--ignore-scripts', '--prefer-offline', '--prefix', folder, DBOS]);
    const [name, peerJob] = dialect === 'postgres' ? ['DBOS', 'dbos'] : ['bare', 'sqlite'];
    const [ours, peer] = await inTurns(3, [() => job('poly', ...fresh()), () => job(peerJob, folder, fresh()[1])]);
    return { ours: perSecond(ours), peer: `${name} ${perSecond(peer)}`, figure: ours / peer };
  });
}

/** Filling the stores takes minutes, so the two rows of a dialect share them. */
function growthRows(dialect: Dialect): Row[] {
  let measured: Promise<Measurement[]> | undefined;
  const measureBoth = (): Promise<Measurement[]> =>
    inPlace(dialect, async ({ fresh }) => {
      const stores = SIZES.map((size) => [...fresh(), String(size)]);
      for (const store of stores) await job('fill', ...store);
      async function compare(name: string, rounds: number): Promise<Measurement> {
        const [small, large] = await inTurns(
          rounds,
          stores.map((store) => () => job(name, ...store)),
        );
        const ms = (time: number): string => `${(time * 1000).toPrecision(3)} ms`;
        return { ours: `1,000,000: ${ms(large)}`, peer: `100,000: ${ms(small)}`, figure: large / small };
      }
      return [await compare('step', 5), await compare('start', 9)];
    });
  return ['step', 'start'].map((name, at) => ({
    name: `${dialect}-${name}`,
    unit: '×',
    goal: 1.5,
    async measure() {
      measured ??= measureBoth();
      return (await measured)[at];
    },
  }));
}

export const RUN_ROWS: readonly Row[] = [
  { name: 'postgres-rate', unit: '×', goal: 2, isFloor: true, measure: () => stepRate('postgres') },
  { name: 'sqlite-rate', unit: '×', goal: 1, isFloor: true, measure: () => stepRate('sqlite') },
  ...growthRows('sqlite'),
  ...growthRows('postgres'),
];
