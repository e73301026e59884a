import { Failure, type Json, messageOf } from '@poly-lang/core';
import type { Database } from '@poly-lang/run';
import { eraseBodies, proposeErasure, withSnapshot } from '@poly-lang/run/ledger';
import { signRecord, verifyRecord } from '@poly-lang/trust';
import type { Trust } from '../admission/open.ts';
import { loadSigner, type SignerOptions } from '../admission/signer.ts';
import { withStore } from './open.ts';

export interface EraseOptions extends SignerOptions {
  readonly store?: string;
  readonly ids: readonly string[];
  readonly owner?: string;
  readonly dryRun: boolean;
}

export interface Erased {
  readonly dryRun: boolean;
  readonly store: 'sqlite' | 'postgres';
  readonly erased: readonly {
    readonly id: string;
    readonly source: string;
    readonly owner: string | null;
    readonly size: number;
  }[];
  /** How many more were meant, and had been erased before. */
  readonly already: number;
}

async function eraseIn(
  dir: string,
  database: Database,
  { project, keyrings }: Trust,
  options: EraseOptions,
): Promise<Erased> {
  const { dryRun, owner } = options;
  const { erasure, bodies } = await withSnapshot(database, project, (snapshot) => proposeErasure(snapshot, options));
  if (bodies.length === 0)
    throw new Failure(
      `No body has the owner ${JSON.stringify(owner)}, and nothing was erased. Give it just as \`put\` was given it.`,
    );
  if (!dryRun && erasure.bodies.length > 0) {
    const envelope = signRecord(await loadSigner(dir, options), 'resolution', project, {
      erase: erasure,
    });
    verifyRecord(envelope, { type: 'resolution', project, keyrings: keyrings() });
    await eraseBodies(database, erasure, envelope as unknown as Json);
  }
  // Also where all were erased before, so that running it again finishes one that was cut short.
  if (!dryRun) {
    await database.scrub().catch((error: unknown) => {
      throw new Failure(
        `The bodies are erased, but the store's files may still hold their bytes. Run this again. ${messageOf(error)}`,
      );
    });
  }
  const erased = bodies
    .filter(({ erasedAt }) => erasedAt === null)
    .map(({ id, source, owner, size }) => ({ id, source, owner, size }));
  return { dryRun, store: database.dialect, erased, already: bodies.length - erased.length };
}

export const erase = (dir: string, options: EraseOptions): Promise<Erased> =>
  withStore(dir, options, (database, trust) => eraseIn(dir, database, trust, options));
