// Puts the runtime together. The store, the clock, randomness and whatever performs effects are passed in.

import type { Certified, Keyrings, OpenBuild } from '@poly-lang/trust';
import type { Perform } from '../effects/attempt.ts';
import { closedError } from '../errors.ts';
import { escalatedIntents } from '../gate/escalations.ts';
import { fileRecord } from '../gate/filing.ts';
import { claimGovernance } from '../gate/governor.ts';
import { createPolicies, type OpenPolicy, openWithCedar } from '../gate/policies.ts';
import type { Filed } from '../gate/results.ts';
import { createStanding } from '../gate/standing.ts';
import type { LedgerEvent } from '../ledger/events.ts';
import { countTroubles } from '../operate/attention.ts';
import { holdsIn } from '../operate/holds.ts';
import type { AnchorPlace } from '../restore/anchor-folder.ts';
import { startGuard } from '../restore/guard.ts';
import { type Boundary, createCommitter } from '../store/committer.ts';
import type { Database } from '../store/database.ts';
import { openStore } from '../store/open.ts';
import type { StepResult } from '../store/rows.ts';
import { type Clock, SYSTEM_CLOCK, storeTime } from '../store/time.ts';
import { Work } from '../store/work.ts';
import { putBody, readBody } from './bodies.ts';
import type { Caller, Context } from './context.ts';
import { type CreateRequest, create, deploy } from './create.ts';
import { type DispatchRequest, dispatch } from './dispatch.ts';
import { randomId } from './ids.ts';
import { noticeOf } from './notices.ts';
import { createPrograms, evaluateBuild, refuseUnlessFiledInTime } from './programs.ts';
import { registerBuild } from './register.ts';
import type {
  Body,
  BodyOptions,
  Created,
  Deployed,
  InstancePage,
  InstanceView,
  ListOptions,
  Notice,
  Status,
} from './results.ts';
import { listInstances, readBacklog, readEvents, viewInstance } from './views.ts';
import { createWorker, type Worker } from './worker.ts';

const GRACE_MS = 10_000;

export interface KernelParts {
  readonly build: Certified;
  readonly openBuild: OpenBuild;
  /** As they are now. It gives the same object until they change. */
  readonly keyrings: () => Keyrings;
  /** The kernel closes it. */
  readonly database: Database;
  /** Without this the kernel only takes calls, and leaves what is due to other processes. */
  readonly worker?: {
    readonly anchor: AnchorPlace;
    readonly perform: Perform;
    readonly hostKinds: () => readonly string[];
  };
  /** For a caller that only reads: the build and its `once per` rules are not put in the store. */
  readonly onlyLooks?: boolean;
  /** Each is told after the commit, and must not throw. */
  readonly onEvent?: (event: LedgerEvent) => void;
  readonly onNotice?: (notice: Notice) => void;
  readonly onBoundary?: (boundary: Boundary) => void;
  readonly clock?: Clock;
  readonly randomId?: () => string;
  readonly openPolicy?: OpenPolicy;
}

/** Each call rejects with `RuntimeError` where it takes no step. */
export interface Kernel {
  readonly context: Context;
  /** It does nothing until it is started, or driven by hand. */
  readonly worker: Worker | undefined;
  create(caller: Caller, request: CreateRequest): Promise<Created>;
  deploy(caller: Caller, request: { readonly configuration: string; readonly key?: string }): Promise<Deployed>;
  dispatch(caller: Caller, request: DispatchRequest): Promise<StepResult>;
  put(caller: Caller, bytes: Uint8Array | string, options: BodyOptions): Promise<string>;
  /** Takes a signed grant, mandate, revocation, approval or operator's record, whoever brings it. */
  file(envelope: unknown): Promise<Filed>;
  read(id: string): Promise<Body | undefined>;
  get(id: string): Promise<InstanceView>;
  list(options: ListOptions): Promise<InstancePage>;
  events(id: string, options: Parameters<typeof readEvents>[2]): ReturnType<typeof readEvents>;
  status(): Promise<Status>;
  /** Finishes the calls that it has taken, and gives attempts that are under way this long to be answered. */
  close(graceMs?: number): Promise<void>;
}

async function assemble(parts: KernelParts): Promise<Kernel> {
  const { build, database, onEvent, onNotice: notify = () => {}, onBoundary = () => {} } = parts;
  if (parts.keyrings().keys.some(({ revokedSince }) => revokedSince !== undefined))
    await refuseUnlessFiledInTime(database, build, parts.openBuild);
  const program = await evaluateBuild(build);
  await openStore(database, build.manifest.project);
  const time = storeTime(database, parts.clock);
  let worker: Worker | undefined;
  const committer = createCommitter({
    database,
    time,
    onBoundary,
    onCommit({ events, dueInMs }) {
      worker?.wake(dueInMs);
      for (const event of events) {
        onEvent?.(event);
        const notice = noticeOf(event);
        if (notice) notify(notice);
      }
    },
  });
  const context: Context = {
    database,
    committer,
    program,
    programs: createPrograms(program, parts.openBuild),
    standing: createStanding(parts.keyrings),
    policies: createPolicies(parts.openPolicy ?? openWithCedar),
    randomId: parts.randomId ?? randomId,
    look: (read) => database.transaction('snapshot', async (session) => read(await Work.begin(session, time, []))),
  };
  if (!parts.onlyLooks) await registerBuild(context, (await time.read(database.reader)).rules);
  if (parts.worker) {
    const { anchor, perform, hostKinds } = parts.worker;
    // So that a policy which cannot be opened is found now, and not by the first effect.
    for (const { scope } of build.manifest.policies ?? []) await context.policies(build, scope);
    await claimGovernance(context, notify);
    const guard = await startGuard(context, anchor, notify);
    const clock = parts.clock ?? SYSTEM_CLOCK;
    worker = createWorker({ context, guard, clock, time, key: anchor.key, perform, hostKinds, notify, onBoundary });
  }

  const calls = new Set<Promise<unknown>>();
  let closing: Promise<void> | undefined;
  function whileOpen<Args extends unknown[], Result>(
    call: (...args: Args) => Promise<Result>,
  ): (...args: Args) => Promise<Result> {
    return async (...args) => {
      if (closing) throw closedError();
      const result = call(...args);
      calls.add(result);
      try {
        return await result;
      } finally {
        calls.delete(result);
      }
    };
  }

  async function close(graceMs: number): Promise<void> {
    await Promise.allSettled(calls);
    await worker?.stop(graceMs);
    await committer.drain();
    await database.close();
  }

  return {
    context,
    worker,
    create: whileOpen((caller, request) => create(context, caller, request)),
    deploy: whileOpen((caller, request) => deploy(context, caller, request)),
    dispatch: whileOpen((caller, request) => dispatch(context, caller, request)),
    put: whileOpen((caller, bytes, options) => putBody(context, caller, bytes, options)),
    file: whileOpen((envelope) => fileRecord(context, envelope)),
    read: whileOpen((id) => readBody(context, id)),
    get: whileOpen((id) => viewInstance(database, id)),
    list: whileOpen((options) => listInstances(context, options)),
    events: whileOpen((id, options) => readEvents(database, id, options)),
    status: whileOpen(async () => {
      const { now, aheadMs, rules } = await time.read(database.reader);
      const counts = { ...(await readBacklog(database)), ...(await countTroubles(database.reader)) };
      const escalations = (await escalatedIntents(database.reader)).length;
      return { ...counts, escalations, hold: rules.hold?.reason ?? null, holds: holdsIn(rules), now, aheadMs };
    }),
    close(graceMs = GRACE_MS) {
      closing ??= close(graceMs);
      return closing;
    },
  };
}

export function openKernel(parts: KernelParts): Promise<Kernel> {
  return assemble(parts).catch(async (error: unknown) => {
    await parts.database.close();
    throw error;
  });
}
