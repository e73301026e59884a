import type { AuditReport } from '@poly-lang/audit';
import { showNumber } from '@poly-lang/core';
import { cacheOf, multipliedInstall, realInstall } from './audit-install.ts';
import { execute, type Measurement, POLY, poly, type Row, race, seconds, withPeakMemory } from './measure.ts';

const PACKAGES_MIN = 500;
const TIMES = 10;

let real: string | undefined;

function install(): string {
  real ??= realInstall();

  return real;
}

/** A fast wrong answer is no result. `execute` has already refused any verdict but CLEAN. */
function comparedIn(json: string, packagesMin: number): AuditReport['compared'] {
  const { compared } = JSON.parse(json) as AuditReport;
  if (compared.packages < packagesMin) throw new Error(`Only ${compared.packages} packages were compared.`);
  return compared;
}

const auditOf = (project: string, packagesMin: number): AuditReport['compared'] =>
  comparedIn(execute(poly('pins', 'audit', '--json', project)).stdout, packagesMin);

function speed(): Measurement {
  const cwd = install();
  const hashAll = (): unknown =>
    execute(['sh', '-c', 'find node_modules -type f -exec sha512sum {} + >/dev/null'], { cwd });
  const [ours, peer] = race(9, [() => auditOf(cwd, PACKAGES_MIN), hashAll]);
  return { ours: seconds(ours), peer: `sha512sum ${seconds(peer)}`, figure: ours / peer };
}

function memory(): Measurement {
  const { stdout, peakBytes } = withPeakMemory([POLY, 'pins', 'audit', '--json', install()]);
  const { packages, files } = comparedIn(stdout, PACKAGES_MIN);
  return { ours: `${showNumber(packages)} packages`, peer: `${showNumber(files)} files`, figure: peakBytes / 1e6 };
}

function growth(): Measurement {
  const small = install();
  const large = multipliedInstall(small, TIMES);
  const { packages } = auditOf(small, PACKAGES_MIN);
  const auditLarge = (): unknown => {
    const { stdout } = execute([
      'env',
      `npm_config_cache=${cacheOf(large)}`,
      ...poly('pins', 'audit', '--json', large),
    ]);
    return comparedIn(stdout, packages * TIMES);
  };
  const [ours, peer] = race(3, [auditLarge, () => auditOf(small, packages)]);
  return { ours: seconds(ours), peer: `a tenth ${seconds(peer)}`, figure: ours / peer };
}

export const AUDIT_ROWS: readonly Row[] = [
  { name: 'audit', unit: '×', goal: 2, measure: speed },
  { name: 'audit-memory', unit: ' MB', goal: 300, measure: memory },
  { name: 'audit-tenfold', unit: '×', goal: TIMES, measure: growth },
];
