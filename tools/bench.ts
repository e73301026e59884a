// Times whole commands beside their peers, in one run. `npm run bench -- start-up` measures only that row.
import { availableParallelism, cpus } from 'node:os';
import { ROWS } from './bench/rows.ts';

const asked = process.argv.slice(2);
const names = ROWS.map(({ name }) => name);
const unknown = asked.find((name) => !names.includes(name));
if (unknown) throw new Error(`There is no benchmark called ${unknown}. Use any of: ${names.join(', ')}.`);

const WIDTHS = [17, 24, 24, 22, 28];
const print = (cells: readonly string[]): void =>
  console.log(cells.map((cell, at) => cell.padEnd(WIDTHS[at] ?? 0)).join(''));

console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0]?.model.trim()}\n`);
print(['work', 'Poly', 'beside', 'figure', 'goal']);
for (const { name, unit, goal, isFloor, measure } of ROWS.filter(
  (row) => asked.length === 0 || asked.includes(row.name),
)) {
  try {
    const { ours, peer, figure } = await measure();
    const isMet = goal === null || (isFloor ? figure >= goal : figure <= goal);
    const judged =
      goal === null ? ['none'] : [`at ${isFloor ? 'least' : 'most'} ${goal}${unit}`, isMet ? 'met' : 'MISSED'];
    print([name, ours, peer, figure.toFixed(2) + unit, ...judged]);
    if (!isMet) process.exitCode = 1;
  } catch (error) {
    print([name, `NOT MEASURED: ${(error as Error).message}`]);
    process.exitCode = 1;
  }
}
