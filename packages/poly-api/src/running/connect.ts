// From a project's folder to a running kernel. The library and the commands both start here.
import { createTransport } from '@poly-lang/io/client';
import {
  checkEnvironment,
  checkSetup,
  createPerformer,
  type HostHandler,
  type Kernel,
  type KernelParts,
  openAnchorFolder,
  openKernel,
} from '@poly-lang/run';
import { createAnnouncer } from '@poly-lang/run/gate';
import type { PostgresPool } from '@poly-lang/run/public';
import { openProject } from '../admission/open.ts';
import { claimAnchorFolder, openDatabase } from './places.ts';

export interface ConnectOptions extends Pick<KernelParts, 'onEvent' | 'onNotice' | 'onBoundary' | 'onlyLooks'> {
  readonly dev?: boolean;
  readonly store?: string | PostgresPool;
  readonly schema?: string;
  readonly anchor?: string;
  readonly environment?: string;
  /** False to take calls only, and leave what is due to other processes. */
  readonly worker?: boolean;
  /** Refuses to make an SQLite file. */
  readonly mustExist?: boolean;
}

export interface Connection {
  readonly kernel: Kernel;
  readonly project: ReturnType<typeof openProject>;
  /** By kind. */
  readonly hostHandlers: Map<string, HostHandler>;
  close(graceMs?: number): Promise<void>;
}

export async function connect(dir: string, options: ConnectOptions = {}): Promise<Connection> {
  const {
    dev = false,
    store,
    environment,
    worker = true,
    mustExist,
    onEvent,
    onNotice,
    onBoundary,
    onlyLooks,
  } = options;
  const project = openProject(dir, { dev, forStore: true });
  const { root, build, openBuild, keyrings } = project;
  const hostHandlers = new Map<string, HostHandler>();
  const open = async (parts?: KernelParts['worker']): Promise<Kernel> => {
    const database = await openDatabase(root, store, { mustExist, schema: options.schema, anchor: options.anchor });
    return openKernel({
      build,
      openBuild,
      keyrings,
      database,
      worker: parts,
      onEvent,
      onNotice,
      onBoundary,
      onlyLooks,
    });
  };
  if (!worker) {
    checkEnvironment(build.manifest, environment);
    const kernel = await open();
    return { kernel, project, hostHandlers, close: kernel.close };
  }

  checkSetup(build.manifest, { root, environment });
  const folder = claimAnchorFolder(root, options.anchor);
  const transport = createTransport();
  const perform = createPerformer({ transport, root, environment, hostHandlers });
  const kernel = await open({
    anchor: await openAnchorFolder(folder),
    perform,
    hostKinds: () => [...hostHandlers.keys()],
  });
  if (options.anchor === undefined) {
    const message = `No lasting place is given for the anchor, so it is in ${folder}. If that is lost, or restored with the store, a restore goes unnoticed. Name a lasting folder with \`--anchor\` or the option \`anchor\`.`;
    onNotice?.({ level: 'warn', code: 'anchor-not-lasting', message });
  }
  kernel.worker?.start();
  const notify = onNotice ?? (() => {});
  const announcer =
    build.manifest.webhook && createAnnouncer({ context: kernel.context, transport, root, environment, notify });
  announcer?.start();
  async function close(graceMs?: number): Promise<void> {
    try {
      await announcer?.stop();
      await kernel.close(graceMs);
    } finally {
      transport.close();
      await perform.close();
    }
  }
  return { kernel, project, hostHandlers, close };
}
