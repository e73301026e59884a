import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { withTemporaryFolder } from '../files.ts';
import { execute, type Measurement, POLY, poly, type Row, race, seconds } from './measure.ts';
import { type Format, writeLog } from './mine-log.ts';

const EVENTS = 1_000_000;
const FORMATS: readonly Format[] = ['csv', 'jsonl', 'xes'];

function logIn(folder: string, format: Format, events: number): string {
  const path = join(folder, `${events}.${format}`);
  writeLog(path, format, events);
  return path;
}

const mineArguments = (log: string): string[] => ['mine', log, '--out', mkdtempSync(`${log}-`)];

/** A fast wrong answer is no result. */
function mineAll(log: string, events: number): void {
  const { stdout } = execute(poly(...mineArguments(log)));
  const counted = Number(/([\d,]+) events/.exec(stdout)?.[1].replaceAll(',', ''));
  if (counted !== events || !stdout.includes('Approve before Pack'))
    throw new Error(`${log} was mined wrongly:\n${stdout}`);
}

function againstParser(format: Format): Row {
  const measure = (folder: string): Measurement => {
    const log = logIn(folder, format, EVENTS);
    const stream = (): void => {
      const { stdout } = execute([process.execPath, 'tools/bench/mine-peer.js', format, log]);
      if (Number(stdout) !== EVENTS) throw new Error(`The parser alone found ${stdout.trim()} events.`);
    };
    const [ours, peer] = race(3, [() => mineAll(log, EVENTS), stream]);
    return { ours: seconds(ours), peer: `parser ${seconds(peer)}`, figure: ours / peer };
  };
  return { name: `mine-${format}`, unit: '×', goal: 5, measure: () => withTemporaryFolder(measure) };
}

const sum = (numbers: readonly number[]): number => numbers.reduce((a, b) => a + b, 0);

/** The miners run one after the other, so the sum of the three peaks is more than is ever in use. */
function memory(folder: string): Measurement {
  const runs = FORMATS.map((format) => {
    const command = ['tools/bench/mine-memory.js', POLY, ...mineArguments(logIn(folder, format, EVENTS))];
    const peaks: number[] = JSON.parse(execute([process.execPath, ...command]).stdout);
    if (peaks.length !== 3) throw new Error(`It takes /proc to see three processes, and ${peaks.length} were seen.`);
    return { format, megabytes: peaks.map((bytes) => Math.round(bytes / 1e6)) };
  });
  const [{ format, megabytes }] = runs.sort((a, b) => sum(b.megabytes) - sum(a.megabytes));
  return { ours: `${megabytes.join(' + ')} MB`, peer: `worst: ${format}`, figure: sum(megabytes) };
}

function growth(folder: string): Measurement {
  const jobs = [EVENTS, 4 * EVENTS].map((events) => {
    const log = logIn(folder, 'csv', events);
    return () => mineAll(log, events);
  });
  const [once, fourfold] = race(3, jobs);
  return { ours: `4 million ${seconds(fourfold)}`, peer: `1 million ${seconds(once)}`, figure: fourfold / once };
}

export const MINE_ROWS: readonly Row[] = [
  ...FORMATS.map(againstParser),
  { name: 'mine-memory', unit: ' MB', goal: 500, measure: () => withTemporaryFolder(memory) },
  { name: 'mine-growth', unit: '×', goal: 4.4, measure: () => withTemporaryFolder(growth) },
];
