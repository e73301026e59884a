// Holds what the product has against a committed list. A list only grows.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

const SHOWN_MAX = 40;
/** Read now, since a test's own configuration hides Poly's variables. */
const RECORDS = process.env.POLY_RECORD_SURFACE === '1';

/** `lines` must be recorded. `implied` also hold, and need not be. */
export const newSurface = (lines = []) => ({ lines: new Set(lines), implied: new Set() });

export const linesOf = (file) => (existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : []);

const shown = (sign, lines) => [
  ...lines.slice(0, SHOWN_MAX).map((line) => `  ${sign} ${line}`),
  ...(lines.length > SHOWN_MAX ? [`  and ${lines.length - SHOWN_MAX} more`] : []),
];

/** Throws unless the two agree. With `records`, it first adds what is new. */
export function hold(file, { lines, implied }, records = RECORDS) {
  const recorded = new Set(linesOf(file));
  const gone = [...recorded].filter((line) => !lines.has(line) && !implied.has(line));
  const added = [...lines].filter((line) => !recorded.has(line)).sort();
  if (records && added.length > 0) writeFileSync(file, `${[...recorded, ...added].sort().join('\n')}\n`);
  const faults = [];
  if (gone.length > 0) {
    faults.push(
      `This breaks the promise that a program written against an earlier release keeps working. ${file} has these, and the product no longer does:`,
      ...shown('-', gone),
      'Put them back. To rename something, add the new name and keep the old.',
    );
  }
  if (added.length > 0 && !records) {
    faults.push(
      `These are new, and not in ${file}:`,
      ...shown('+', added),
      'Once released they must work for ever. If that is meant, record them with: npm run surface',
    );
  }
  if (faults.length > 0) throw new Error(faults.join('\n'));
}
