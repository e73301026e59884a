// Where the runtime's rows run: projects, stores, and a process for each side.
import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { showNumber } from '@poly-lang/core';
import { writeFile } from '../files.ts';
import { type Postgres, startPostgres } from '../postgres.ts';
import { median, PLAIN_NODE } from './measure.ts';

export type Dialect = 'sqlite' | 'postgres';

export interface Place {
  readonly folder: string;
  /** A new project, and an empty store. */
  readonly fresh: (files: Readonly<Record<string, string>>) => [project: string, store: string];
}

export async function inPlace<Result>(dialect: Dialect, use: (place: Place) => Promise<Result>): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'poly-bench-'));
  let server: Postgres | undefined;
  function fresh(files: Readonly<Record<string, string>>): [string, string] {
    const project = mkdtempSync(join(folder, 'project-'));
    for (const [name, text] of Object.entries(files)) writeFile(join(project, name), text);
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
export async function job(...args: string[]): Promise<number> {
  const { stdout } = await promisify(execFile)(process.execPath, ['tools/bench/run-job.js', ...args], {
    env: { ...process.env, ...PLAIN_NODE },
  });
  return Number(stdout.trim().split('\n').at(-1));
}

/** The median of each job's figures. They take turns. */
export async function inTurns(rounds: number, jobs: readonly (() => Promise<number>)[]): Promise<number[]> {
  const figures = jobs.map((): number[] => []);
  for (let round = 0; round < rounds; round++) for (const [at, each] of jobs.entries()) figures[at].push(await each());
  return figures.map(median);
}

export const perSecond = (rate: number): string => `${showNumber(Math.round(rate))} a second`;
