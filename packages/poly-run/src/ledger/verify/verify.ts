// Verifies one snapshot of a store. Nothing in it is taken on trust, not even that it is JSON.
import { Failure, messageOf } from '@poly-lang/core';
import type { OpenBuild } from '@poly-lang/trust';
import { RuntimeError } from '../../errors.ts';
import { evaluateBuild, openStoredBuild } from '../../kernel/programs.ts';
import { readAnchors } from '../../restore/anchor-folder.ts';
import type { Database } from '../../store/database.ts';
import { withSnapshot } from '../snapshot.ts';
import { checkAdvice } from './advice.ts';
import { checkAnchors } from './anchors.ts';
import { type Audit, Flaw, shown, startAudit } from './audit.ts';
import { checkBodies, storedAt } from './bodies.ts';
import { walkChains } from './chains.ts';
import { checkGate } from './gate.ts';
import type { Running, Surroundings } from './life.ts';
import { checkRecords, type OpenRecord } from './records.ts';
import type { ReplayerOf } from './replayer.ts';
import type { LedgerReport } from './report.ts';
import { checkRoots } from './roots.ts';
import { checkRows } from './rows.ts';

export interface VerifyParts {
  readonly database: Database;
  readonly project: string;
  readonly anchorFolder: string;
  readonly openBuild: OpenBuild;
  readonly openRecord: OpenRecord;
  readonly replayerOf: ReplayerOf;
  readonly onProgress?: (events: number) => void;
}

function runningIn({ session }: Audit, { openBuild, replayerOf }: VerifyParts): Surroundings['running'] {
  const known = new Map<string, Promise<Running>>();
  async function open(digest: string, name: string): Promise<Running> {
    const build = await openStoredBuild(session, digest, openBuild).catch((error: unknown) => {
      if (error instanceof Failure || error instanceof RuntimeError) throw error;
      throw new Failure(`The store's copy of build ${digest.slice(0, 12)} cannot be read: ${messageOf(error)}`);
    });
    const machine = (await evaluateBuild(build)).machines.get(name);
    if (!machine) throw new Flaw('replay', `its build has no machine ${shown(name)}`);
    return { machine, replayer: replayerOf(machine) };
  }
  return (digest, name) => {
    if (!/^[\w:]+$/.test(digest)) throw new Flaw('edited', 'it names no build');
    const running = known.get(`${digest} ${name}`) ?? open(digest, name);
    known.set(`${digest} ${name}`, running);
    return running;
  };
}

export async function verifyStore(parts: VerifyParts): Promise<LedgerReport> {
  // Before the snapshot, which then has all that they saw, though workers are running.
  const folder = { path: parts.anchorFolder, anchors: await readAnchors(parts.anchorFolder) };
  return withSnapshot(parts.database, parts.project, async (snapshot) => {
    const audit = startAudit(snapshot);
    const records = await checkRecords(audit, parts.openRecord);
    const anchored = await checkAnchors(audit, folder, records);
    const rows = checkRows(audit);
    const gate = checkGate(audit, records.approvals);
    const around: Surroundings = {
      audit,
      rows,
      gate,
      reconciliations: records.reconciliations,
      repairs: records.repairs,
      adviceFor: checkAdvice(records.judgements),
      running: runningIn(audit, parts),
      storedAt: (event) => storedAt(audit, event),
    };
    await walkChains(around, parts.onProgress ?? (() => {}));
    const unsealed = await checkRoots(audit, anchored);
    await rows.finish();
    await gate.finish();
    await checkBodies(audit, records.erased);

    const { findings: findingCount, ...counts } = audit.counts;
    const doubts = [...audit.doubts];
    const verdict = findingCount > 0 ? 'FINDINGS' : doubts.length > 0 ? 'INCONCLUSIVE' : 'CLEAN';
    return {
      verdict,
      findings: audit.findings,
      findingCount,
      doubts,
      ...counts,
      anchoredRoot: anchored.root,
      unsealed,
      reconciliations: records.reconciliations.size,
    };
  });
}
