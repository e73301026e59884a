// Gives each description of bench/drafting.json to the user's pinned drafter. Name some to run only those.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { NewReport } from '@poly-lang/new';
import { POLY } from './bench/measure.ts';
import { readJson } from './files.ts';
import { attempt } from './programs.ts';

const all = readJson<{ name: string; description: string }[]>('bench/drafting.json');
const asked = process.argv.slice(2);
const unknown = asked.find((word) => !all.some(({ name }) => name === word));
if (unknown) throw new Error(`There is no description called ${unknown} in bench/drafting.json.`);

const drafter = attempt(process.execPath, [POLY, 'pins', 'tool', 'drafter']);
if (!drafter.ok) throw new Error(`This benchmark needs a drafter.\n${drafter.stdout}${drafter.stderr}`);

const print = (...cells: (string | number)[]): void =>
  console.log(
    cells
      .map((cell, at) => String(cell).padEnd(at === 0 ? 18 : 14))
      .join('')
      .trimEnd(),
  );

const folder = mkdtempSync(join(tmpdir(), 'poly-drafting-'));
const chosen = all.filter(({ name }) => asked.length === 0 || asked.includes(name));
const roundsToClean: number[] = [];
print('description', 'verdict', 'rounds', 'objections', 'properties', 'seconds');
for (const { name, description } of chosen) {
  const { stdout } = attempt(process.execPath, [POLY, 'new', join(folder, name), description, '--json']);
  const report = JSON.parse(stdout) as NewReport | { error: string };
  if ('error' in report) throw new Error(`The benchmark stopped at ${name}. ${report.error}`);
  const { verdict, rounds, properties, launches } = report;
  const seconds = launches.reduce((sum, { durationMs }) => sum + durationMs, 0) / 1000;
  const objections = rounds.flatMap((round) => round.objections).length;
  print(name, verdict, rounds.length, objections, properties.length, seconds.toFixed(1));
  if (report.failure) throw new Error(`The benchmark stopped at ${name}. ${report.failure}`);
  if (verdict === 'CLEAN') roundsToClean.push(rounds.length);
}
const atOnce = roundsToClean.filter((rounds) => rounds === 1).length;
console.log(
  `\n${roundsToClean.length} of ${chosen.length} are CLEAN, ${atOnce} at the first draft. The projects are in ${folder}`,
);
