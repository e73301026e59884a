// The audit: pins, then archives and installed files, then what the project has set aside.
import { byText, foldVerdicts, type Verdict } from '@poly-lang/core';
import { openStore } from './archives/store.ts';
import { CAUSES, CODES } from './codes.ts';
import { distinct } from './collections.ts';
import { emptyTally, type Finding, type InstallScript, type Tally, type Unverified } from './finding.ts';
import { checkInstalls } from './installed/all.ts';
import { type Inventory, takeInventory } from './inventory.ts';
import { checkEdges, checkPeers } from './pins/edges.ts';
import { checkEntries } from './pins/entries.ts';
import { checkManifests } from './pins/manifests.ts';
import { checkReferences } from './pins/references.ts';
import { checkUnlocked } from './pins/unlocked.ts';
import { identityOf, type Known, mayBeKnown, readBaseline, writeBaseline } from './policy/baseline.ts';
import { CONFIG_FILE } from './policy/config.ts';
import { applyExceptions, type Excepted } from './policy/exceptions.ts';
import { below } from './project/paths.ts';
import { redacted } from './redact.ts';
import { checkVendor } from './vendor.ts';

export interface AuditOptions {
  /** Judge the pins alone, and look at no archive or installed file. */
  readonly lockOnly?: boolean;
  /** A folder of archives to use beside the caches. */
  readonly tarballs?: string;
  readonly baseline?: string;
  readonly writeBaseline?: string;
  /** Decides what has expired. */
  readonly now?: Date;
  readonly onProgress?: (line: string) => void;
}

export interface AuditedFile {
  readonly path: string;
  readonly kind: string;
  readonly pins: number;
}

export interface AuditReport {
  readonly format: 1;
  readonly verdict: Verdict;
  readonly lockOnly: boolean;
  readonly files: readonly AuditedFile[];
  /** Lockfiles of kinds that Poly cannot read. */
  readonly notRead: readonly { readonly path: string; readonly kind: string }[];
  readonly compared: { readonly packages: number; readonly files: number };
  readonly findings: readonly (Finding & { readonly verdict: Verdict; readonly fix: string })[];
  readonly excepted: Excepted['excepted'];
  /** `known` findings are in the baseline, and `gone` entries of it no longer apply. */
  readonly baseline: { readonly known: number; readonly gone: number; readonly written: boolean } | null;
  readonly installScripts: readonly InstallScript[];
  readonly notVerified: readonly Unverified[];
  readonly missing: readonly string[];
  readonly notes: readonly string[];
}

export const dayOf = (now: Date = new Date()): string => now.toISOString().slice(0, 10);

const orderOf = (finding: Finding): string =>
  [
    String(CODES.indexOf(finding.code)).padStart(2, '0'),
    finding.path,
    String(finding.line ?? 0).padStart(9, '0'),
    identityOf(finding),
    finding.message,
  ].join('\0');

function filesOf({ lockfiles, referenceFiles, vendors }: Inventory): AuditedFile[] {
  return [
    ...lockfiles.map(({ path, lock }) => ({
      path,
      kind: lock.format,
      pins: lock.packages.filter(({ source }) => source.kind !== 'link').length,
    })),
    ...referenceFiles.map(({ path, kind, references }) => ({ path, kind, pins: references.length })),
    ...vendors.flatMap(({ folder, engines, packages }) =>
      engines.length > 0 ? [{ path: below(folder, 'vendor'), kind: 'vendored engines', pins: packages.length }] : [],
    ),
  ];
}

function checkPins(inventory: Inventory, lockOnly: boolean, tally: Tally): void {
  const { disk, config, lockfiles, referenceFiles } = inventory;
  const findings = [
    ...inventory.findings,
    ...lockfiles.flatMap((each) => [
      ...checkEntries(each, config),
      ...checkEdges(each),
      ...checkPeers(each),
      ...checkManifests(disk, each),
    ]),
    ...referenceFiles.flatMap((each) => checkReferences(each, config)),
  ];
  for (const finding of findings) tally.findings.push(finding);
  checkUnlocked(inventory, tally);
  for (const { path, lock } of lockOnly ? lockfiles : []) {
    for (const { name, version, hasInstallScript } of lock.packages) {
      if (hasInstallScript) tally.installScripts.push({ package: name, version, scripts: [] });
    }
    const unhashed = lock.packages.filter(({ conditional, hashes }) => conditional && hashes.length === 0).length;
    if (unhashed > 0)
      tally.notes.push(`Yarn writes no hash for a platform's package, and ${path} has ${unhashed} of them.`);
  }
}

export async function audit(folder: string, options: AuditOptions = {}): Promise<AuditReport> {
  const { lockOnly = false, tarballs, onProgress = () => {} } = options;
  const today = dayOf(options.now);
  const given = options.baseline === undefined ? undefined : readBaseline(options.baseline);
  onProgress('Reading the pins');
  const inventory = await takeInventory(folder, today);
  const { disk, config, vendors } = inventory;
  const store = openStore(disk, tarballs);
  const tally = emptyTally();
  checkPins(inventory, lockOnly, tally);
  if (!lockOnly) {
    await checkInstalls({ disk, store, tally, onProgress }, inventory);
    for (const vendor of vendors) await checkVendor(disk, vendor, tarballs === undefined ? [] : [tarballs], tally);
  }

  const files = filesOf(inventory);
  const included = tally.findings.filter(({ path }) => path === CONFIG_FILE || !config.isExcluded(path));
  if (included.length === 0 && files.every(({ pins }) => pins === 0)) {
    included.push({
      code: 'nothing-to-audit',
      path: '.',
      message: 'holds no pin in a lockfile, workflow, Dockerfile or vendor/ that Poly reads',
    });
  }
  const { left, excepted, notes } = applyExceptions(distinct(redacted(included), orderOf), config.exceptions, today);
  // A baseline of what could only partly be read would be wrong.
  const target = left.some(({ code }) => code === 'input-damaged') ? undefined : options.writeBaseline;
  const entries: readonly Known[] | undefined = target === undefined ? given : writeBaseline(target, left);
  const known = new Set(entries?.map(identityOf));
  const fresh = left.filter((finding) => !(mayBeKnown(finding) && known.has(identityOf(finding))));
  for (const finding of left) known.delete(identityOf(finding));
  const findings = fresh.map((finding) => ({
    ...finding,
    verdict: CAUSES[finding.code].verdict,
    fix: finding.fix ?? CAUSES[finding.code].fix,
  }));
  const engineless = vendors
    .filter((each) => each.folder === '' && each.engines.length === 0)
    .map((each) => ({ path: below(each.folder, 'vendor'), reason: 'it holds no record of `poly vendor`' }));
  return redacted({
    format: 1,
    verdict: foldVerdicts(findings.map(({ verdict }) => verdict)),
    lockOnly,
    files,
    notRead: inventory.found.unread,
    compared: { packages: tally.packagesCompared, files: tally.filesCompared },
    findings,
    excepted,
    baseline: entries ? { known: left.length - fresh.length, gone: known.size, written: target !== undefined } : null,
    installScripts: distinct(tally.installScripts, (each) => `${each.package} ${each.version}`),
    notVerified: distinct([...tally.unverified, ...engineless], ({ path }) => path),
    missing: [...tally.missing].sort(byText),
    notes: [
      ...(config.excluded.length > 0 ? [`Excluded by ${CONFIG_FILE}: ${config.excluded.join(', ')}.`] : []),
      ...config.notes,
      ...(lockOnly ? [] : notes),
      ...(target === undefined && options.writeBaseline !== undefined
        ? ['No baseline was written, since a file cannot be used.']
        : []),
      ...new Set(tally.notes),
    ],
  });
}
