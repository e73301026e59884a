// What the commands that work straight on the store share: an authenticated caller, and a kernel with no worker.
import { Failure, UsageError } from '@poly-lang/core';
import { type Kernel, RuntimeError } from '@poly-lang/run';
import { type Authenticated, Refused } from '@poly-lang/serve';
import { identifySigner } from '@poly-lang/trust/tokens';
import { openProject } from '../admission/open.ts';
import { loadSigner } from '../admission/signer.ts';
import type { Invocation } from '../commands/command.ts';
import { textFlag } from '../commands/flags.ts';
import { storeFlags } from '../commands/store-flags.ts';
import { connect } from '../running/connect.ts';
import { isPostgres, noStore, openDatabase, refuseForgottenStore } from '../running/places.ts';

export interface Session {
  readonly kernel: Kernel;
  readonly caller: Authenticated;
}

export interface SessionOptions {
  /** Default: `--dir`, or this folder. */
  readonly dir?: string;
  /** Whether a store that is not there is an error, and not made. */
  readonly mustExist: boolean;
  /** A look from a newer checkout must not deploy it. */
  readonly onlyLooks?: boolean;
}

async function refuseEmptyDatabase(root: string, store: string): Promise<void> {
  const database = await openDatabase(root, store);
  const tables = await database.tables(database.reader).finally(() => database.close());
  if (tables.length === 0) throw noStore(`in ${database.address}`);
}

export function forTerminal(error: unknown): unknown {
  if (!(error instanceof RuntimeError || error instanceof Refused)) return error;
  return error.code === 'bad-request' ? new UsageError(error.message) : new Failure(error.message);
}

type KernelWork<Result> = (kernel: Kernel) => Promise<Result>;

async function withKernel<Result>(
  invocation: Invocation,
  root: string,
  { mustExist, onlyLooks }: SessionOptions,
  work: KernelWork<Result>,
): Promise<Result> {
  const { dev, store, anchor } = storeFlags(invocation);
  if (mustExist && store !== undefined && isPostgres(store)) await refuseEmptyDatabase(root, store);
  const { kernel, close } = await connect(root, { dev, store, anchor, worker: false, mustExist, onlyLooks });
  try {
    return await work(kernel);
  } catch (error) {
    throw forTerminal(error);
  } finally {
    await close();
  }
}

/** With no caller, and so no key. */
export const onKernel = <Result>(
  invocation: Invocation,
  root: string,
  mustExist: boolean,
  work: KernelWork<Result>,
): Promise<Result> => withKernel(invocation, root, { mustExist }, work);

/** As `onKernel`, for work that only reads. */
export const lookAtKernel = <Result>(invocation: Invocation, root: string, work: KernelWork<Result>): Promise<Result> =>
  withKernel(invocation, root, { mustExist: true, onlyLooks: true }, work);

export async function inSession<Result>(
  invocation: Invocation,
  { dir = textFlag(invocation, 'dir') ?? '.', ...options }: SessionOptions,
  work: (session: Session) => Promise<Result>,
): Promise<Result> {
  const { dev, store, anchor } = storeFlags(invocation);
  // Before the store is opened, so that a caller who is refused leaves none behind.
  const { root, keyrings } = openProject(dir, { dev, forStore: true });
  // Nobody should type a passphrase only to be told this.
  if (store === undefined) await refuseForgottenStore(root, anchor);
  const caller = identifySigner(await loadSigner(root, { dev, key: textFlag(invocation, 'key') }), keyrings());
  if ('refused' in caller) throw new Failure(caller.refused);
  return withKernel(invocation, root, options, (kernel) => work({ kernel, caller }));
}
