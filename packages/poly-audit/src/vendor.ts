// The engines that `poly vendor` keeps. Their checks are `poly vendor verify`'s, told as the audit's findings.
import { specOf } from '@poly-lang/pins/npm';
import type { Problem } from '@poly-lang/pins/vendor';
import type { Code } from './codes.ts';
import { damaged, type Finding, type Tally } from './finding.ts';
import { hashOfEntry } from './installed/tree.ts';
import { type Disk, whyNotRead } from './project/disk.ts';
import { below } from './project/paths.ts';
import { settingsAt } from './project/settings.ts';

export interface VendoredPin {
  readonly name: string;
  readonly version: string;
  readonly integrity: string;
  readonly license: string | null;
  readonly direct: boolean;
}

export interface Vendor {
  /** The folder that holds vendor/. */
  readonly folder: string;
  readonly engines: readonly string[];
  readonly packages: readonly VendoredPin[];
}

const CODE_OF: Readonly<Record<Problem['kind'], Code>> = {
  changed: 'file-changed',
  added: 'file-added',
  missing: 'file-missing',
  renamed: 'file-missing',
  executable: 'file-executable',
  symlink: 'file-link',
  record: 'vendor-record',
  damaged: 'input-damaged',
  unchecked: 'not-compared',
};

const load = () => import('@poly-lang/pins/vendor');

export async function vendorsIn(disk: Disk, folders: readonly string[], findings: Finding[]): Promise<Vendor[]> {
  if (folders.length === 0) return [];
  const { enginesToVerify, readRecord, recordPath } = await load();
  return folders.map((folder) => {
    const packages: VendoredPin[] = [];
    const engines = enginesToVerify(disk.absolute(folder)).filter((engine) => {
      const path = below(folder, recordPath(engine));
      const place = disk.locate(path);
      if (place.kind === 'absent') return true;
      const record = place.kind === 'file' ? readRecord(disk.absolute(folder), engine) : undefined;
      if (record?.ok) packages.push(...record.value.packages);
      else findings.push(damaged(path, record?.reason ?? whyNotRead(place)));
      return record?.ok;
    });
    return { folder, engines, packages };
  });
}

export async function checkVendor(
  disk: Disk,
  { folder, engines }: Vendor,
  from: readonly string[],
  tally: Tally,
): Promise<void> {
  if (engines.length === 0) return;
  const { openShelf, verifyEngines } = await load();
  const root = disk.absolute(folder);
  for (const { report, unfetched } of await verifyEngines(
    root,
    engines,
    openShelf(root, { from, cache: settingsAt(disk, folder).npmCache }),
  )) {
    for (const id of unfetched) tally.missing.add(specOf(id));
    tally.packagesCompared += report.packages.length - unfetched.length;
    tally.filesCompared += report.files;
    for (const problem of report.problems) {
      const path = below(folder, problem.path);
      const isUnfetched = problem.kind === 'unchecked' && problem.message.startsWith('was not checked: no tarball');
      const code = isUnfetched ? 'archive-missing' : CODE_OF[problem.kind];
      const isOfBytes = /^(changed|added|executable)$/.test(problem.kind) && disk.locate(path).kind === 'file';
      tally.findings.push({
        code,
        path,
        package: report.name,
        hash: isOfBytes ? hashOfEntry(disk, path, 'file') : undefined,
        message: problem.message,
        fix: code.startsWith('file-') ? 'Find out what changed it, then run `poly vendor sync`.' : undefined,
      });
    }
  }
}
