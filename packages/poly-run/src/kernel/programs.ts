// The builds that instances run. One from the store is verified as one from a folder is, before any of it is evaluated.
import { Failure, type MachinePlan, messageOf, suggestion } from '@poly-lang/core';
import { loadModule, type MachineModule } from '@poly-lang/lower';
import type { Certified, OpenBuild } from '@poly-lang/trust';
import { RuntimeError } from '../errors.ts';
import type { Database, Session } from '../store/database.ts';
import { readHeading } from '../store/open.ts';
import { readRow } from '../store/read.ts';
import type { BuildRow, InstanceRow } from '../store/rows.ts';

/** A certificate is judged again when it is used after this long, so that a revocation stops a running build. */
const TRUSTED_MS = 1000;

export interface Machine {
  readonly build: Certified;
  readonly plan: MachinePlan;
  readonly module: MachineModule;
}

export interface Program {
  readonly build: Certified;
  readonly machines: ReadonlyMap<string, Machine>;
}

export interface Programs {
  get(session: Session, digest: string): Promise<Program>;
  machineOf(session: Session, instance: InstanceRow): Promise<Machine>;
}

export async function evaluateBuild(build: Certified): Promise<Program> {
  const machines = new Map<string, Machine>();
  for (const plan of build.manifest.machines) {
    const bytes = build.files.get(plan.module);
    if (!bytes) throw new Failure(`The certificate does not bind ${plan.module}. Admit the program again.`);
    machines.set(plan.name, { build, plan, module: await loadModule(Buffer.from(bytes).toString()) });
  }
  return { build, machines };
}

export function buildRow({ digest, certificate, files }: Certified, storedAt: number): BuildRow {
  const encoded = [...files].map(([path, bytes]) => [path, Buffer.from(bytes).toString('base64')] as const);
  return { id: digest, certificate, files: encoded, storedAt };
}

/** When the store took its present certificate. */
export const filedAtOf = ({ certifiedAt, storedAt }: BuildRow): number => certifiedAt ?? storedAt;

/** The certificate of a key that is revoked since some time counts only in a store that had it before then. */
export async function refuseUnlessFiledInTime(database: Database, build: Certified, open: OpenBuild): Promise<void> {
  const row = (await readHeading(database)) ? await readRow(database.reader, 'builds', build.digest) : undefined;
  const filedAt = row?.certificate === build.certificate ? filedAtOf(row) : undefined;
  open(build.certificate, (path) => build.files.get(path), filedAt);
}

/** Throws `Failure` if the store lacks it, or it is not as it was admitted. */
export async function openStoredBuild(session: Session, digest: string, openBuild: OpenBuild): Promise<Certified> {
  const row = await readRow(session, 'builds', digest);
  try {
    if (!row) throw new Failure('It is not there. Restore the store from a backup.');
    const files = new Map(row.files.map(([path, bytes]) => [path, Buffer.from(bytes, 'base64')]));
    const build = openBuild(row.certificate, (path) => files.get(path), filedAtOf(row));
    if (build.digest !== digest) throw new Failure('Another build is in its place. Restore the store from a backup.');
    return build;
  } catch (error) {
    throw new Failure(`The store's copy of build ${digest.slice(0, 12)} cannot be used. ${messageOf(error)}`);
  }
}

export function machineNamed({ machines }: Program, name: unknown): Machine {
  const machine = typeof name === 'string' ? machines.get(name) : undefined;
  if (machine) return machine;
  throw new RuntimeError('not-found', `There is no machine ${noSuch(name, [...machines.keys()])}`);
}

/** The end of a message about a name that is not among the known ones. */
export function noSuch(name: unknown, known: readonly string[]): string {
  const given = String(name).slice(0, 100);
  return `\`${given}\`; ${suggestion(given, known, 'there are none.')}`;
}

export function createPrograms(loaded: Program, openBuild: OpenBuild): Programs {
  const known = new Map([[loaded.build.digest, { program: loaded, trusted: loaded.build, at: performance.now() }]]);

  /** A person may have admitted it again since, with another key. Loading that put the new certificate in the store. */
  async function judgeAgain(session: Session, { certificate, files, digest }: Certified): Promise<Certified> {
    try {
      return openBuild(certificate, (path) => files.get(path));
    } catch (error) {
      return openStoredBuild(session, digest, openBuild).catch(() => {
        throw new RuntimeError('forbidden', `Build ${digest.slice(0, 12)} may no longer run. ${messageOf(error)}`);
      });
    }
  }

  async function get(session: Session, digest: string): Promise<Program> {
    const last = known.get(digest);
    if (last && performance.now() - last.at < TRUSTED_MS) return last.program;
    const trusted = await (last ? judgeAgain(session, last.trusted) : openStoredBuild(session, digest, openBuild));
    const program = last?.program ?? (await evaluateBuild(trusted));
    known.set(digest, { program, trusted, at: performance.now() });
    return program;
  }
  return { get, machineOf: async (session, { build, machine }) => machineNamed(await get(session, build), machine) };
}
