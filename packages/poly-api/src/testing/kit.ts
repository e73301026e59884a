// Puts the test kit together: the library's own calls on the real kernel, with the store, clock, keys and network in memory.
import { AsyncLocalStorage } from 'node:async_hooks';
import { Failure, type Manifest, UsageError } from '@poly-lang/core';
import { loadEngine } from '@poly-lang/pins/engine';
import {
  type Attempt,
  checkEnvironment,
  closedError,
  createWatcher,
  type HostHandler,
  type Notice,
  openKernel,
  RuntimeError,
} from '@poly-lang/run';
import { anchorsInMemory, noSuch, openInMemory, turns } from '@poly-lang/run/testing';
import { projectFolder } from '../admission/places.ts';
import { millisecondsOf, optionsOf } from '../running/arguments.ts';
import { guarded, pathOf, runtimeOn } from '../running/load.ts';
import { createTestClock } from './clock.ts';
import { advance, type Stage, settle } from './driver.ts';
import { gateCallsOn } from './people.ts';
import { openFromSource } from './project.ts';
import type { TestOptions, TestRuntime } from './test-runtime.ts';
import { createWorld } from './world.ts';

/** The latest that a `Date` can be. */
const TIME_MAX = 8.64e15;

function refuseStraySecrets({ credentials }: Manifest, secrets: unknown): void {
  if (
    typeof secrets !== 'object' ||
    secrets === null ||
    Object.values(secrets).some((each) => typeof each !== 'string')
  )
    throw new UsageError("`secrets` is an object, with a string for each credential's name.");
  const names = credentials.map(({ name }) => name);
  const stray = Object.keys(secrets).find((name) => !names.includes(name));
  if (stray !== undefined) throw new UsageError(`poly.json has no credential ${noSuch(stray, names)}`);
}

/** Ascending, so that what is due at one moment is taken in the order in which it was made. The count comes first, since an id may be cut short. */
function countedIds(): () => string {
  let count = 0;
  return () => (++count).toString(16).padStart(12, '0').padEnd(32, '0');
}

/** Each call goes to what `current` then gives, so that whoever holds the calls keeps them across a restart. */
function forwarded<Calls extends object>(current: () => Calls): Calls {
  const entries = Object.entries(current()).map(([name, value]) => [
    name,
    typeof value === 'function'
      ? (...args: unknown[]) => Reflect.apply(Reflect.get(current(), name) as typeof value, undefined, args)
      : value,
  ]);
  return Object.fromEntries(entries);
}

export async function openKit(dir: string | URL, given?: TestOptions): Promise<TestRuntime> {
  const options = optionsOf('loadForTest', given, ['now', 'environment', 'secrets', 'onEvent', 'onNotice']);
  const { environment, secrets = {} } = options;
  const onEvent = options.onEvent && guarded('onEvent', options.onEvent);
  const onNotice = options.onNotice && guarded('onNotice', options.onNotice);
  const clock = createTestClock(options.now);
  const root = projectFolder(pathOf(dir));
  const project = await openFromSource(root);
  const { build, openBuild, keyrings } = project;
  const { manifest } = build;
  checkEnvironment(manifest, environment);
  refuseStraySecrets(manifest, secrets);

  const [faults, notices]: [unknown[], Notice[]] = [[], []];
  const hostHandlers = new Map<string, HostHandler>();
  const onFault = (error: unknown): void => void faults.push(error);
  const world = createWorld({ root, environment, manifest, clock, hostHandlers, secrets, onFault });
  const database = openInMemory(await loadEngine('sqlite'));
  const watcher = createWatcher(() => database);
  const [anchor, randomId] = [anchorsInMemory(), countedIds()];
  const inAttempt = new AsyncLocalStorage<{ isOver: boolean }>();

  function perform(attempt: Attempt) {
    const mark = { isOver: false };
    return inAttempt.run(mark, world.perform, attempt).finally(() => Object.assign(mark, { isOver: true }));
  }

  const start = () =>
    openKernel({
      ...{ build, openBuild, keyrings, clock, randomId },
      database: { ...database, async close() {} },
      worker: {
        anchor,
        hostKinds: () => world.hostKinds,
        perform: Object.assign(perform, { digestSecrets: world.digestSecrets }),
      },
      onEvent(event) {
        watcher.wake(event.instance);
        onEvent?.(event);
      },
      onNotice(notice) {
        notices.push(notice);
        if (notice.code === 'worker-failed') onFault(new Failure(notice.message));
        onNotice?.(notice);
      },
    });
  let kernel = await start();
  let closing: Promise<void> | undefined;
  const inTurn = turns();

  async function close(): Promise<void> {
    await kernel.close(0);
    await inTurn(async () => {});
    await Promise.all([world.close(), database.close()]);
    inAttempt.disable();
  }
  function closeOnce(): Promise<void> {
    closing ??= close();
    return closing;
  }
  const runtimeNow = () => runtimeOn({ kernel, project, hostHandlers, close: closeOnce }, watcher);
  const runtime = forwarded(runtimeNow);
  const isInAttempt = (): boolean => inAttempt.getStore()?.isOver === false;

  /** One after another, since each moves the whole world. */
  async function drive(name: string, job: (stage: Stage) => Promise<void>): Promise<void> {
    if (isInAttempt())
      throw new UsageError(
        `A script or handler cannot call \`${name}\`, which would wait for it. Script 'hold', and use \`reply\`.`,
      );
    return inTurn(() => {
      if (closing) throw closedError();
      return job({ kernel, world, clock, faults });
    });
  }

  return {
    ...runtime,
    ...forwarded(() => gateCallsOn(kernel, project)),
    asAgent(name) {
      const calls = forwarded(() => runtimeNow().asAgent(name));
      project.signer(name, 'agent');
      return calls;
    },
    async waitFor(id, predicate, more) {
      const reached = runtime.waitFor(id, predicate, more);
      if (isInAttempt()) return reached;
      reached.catch(() => {});
      await drive('waitFor', settle);
      return reached;
    },
    settle: () => drive('settle', settle),
    async advance(time) {
      const ms = millisecondsOf('The time to advance by', time);
      if (clock.now() + ms > TIME_MAX)
        throw new RuntimeError('bad-request', 'That is further than a Date can go. Advance by less.');
      return drive('advance', (stage) => advance(stage, ms));
    },
    now: clock.now,
    script: (kind, ...outcomes) => world.script(kind, outcomes),
    reply: (kind, outcome) =>
      drive('reply', async (stage) => {
        await settle(stage);
        world.reply(kind, outcome);
        await settle(stage);
      }),
    requests: world.requests,
    notices: () => [...notices],
    restart: (more) =>
      drive('restart', async () => {
        const { secrets: changed = {} } = optionsOf('restart', more, ['secrets']);
        refuseStraySecrets(manifest, changed);
        await kernel.close(0);
        world.changeSecrets(changed);
        kernel = await start();
      }),
  };
}
