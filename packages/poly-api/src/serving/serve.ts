// Joins the kernel, the routes and the socket, and stops them in the order that loses nothing.
import type { Manifest } from '@poly-lang/core';
import { listen } from '@poly-lang/io/server';
import { createMetrics, createService, entryOfEvent, entryOfNotice, type LogEntry } from '@poly-lang/serve';
import { isForConsole } from '@poly-lang/serve/console';
import { createAuthenticator } from '@poly-lang/trust/tokens';
import { type ConnectOptions, connect } from '../running/connect.ts';
import { type ConsoleOptions, type ServedConsole, serveConsole } from './console.ts';
import type { LogOutput } from './log-output.ts';

/** For requests, and then as long again for attempts: within the 30 s that supervisors usually give. */
const GRACE_MS = 10_000;

export interface ServeOptions extends Pick<ConnectOptions, 'dev' | 'store' | 'anchor' | 'environment'> {
  readonly host: string;
  readonly port: number;
  readonly idleMs?: number;
  readonly console: ConsoleOptions;
  readonly output: LogOutput;
  readonly signal: AbortSignal;
}

const warning = (code: string, message: string): LogEntry => ({ level: 'warn', event: 'notice', code, message });

function hostKindWarnings({ machines }: Manifest): LogEntry[] {
  const hosted = machines.flatMap(({ effects }) => effects).filter(({ performer }) => performer.kind === 'host');
  return [...new Set(hosted.map(({ kind }) => kind))].map((kind) =>
    warning(
      'host-kind',
      `poly.json hands ${kind} to a host program, so \`poly run\` does not perform it. Its effects wait until a program that calls \`handle\` runs on this store.`,
    ),
  );
}

const aborted = (signal: AbortSignal): Promise<unknown> =>
  new Promise((resolve) => (signal.aborted ? resolve(null) : signal.addEventListener('abort', resolve)));

/** Settles once `signal` is aborted and all has stopped. */
export async function serve(
  root: string,
  { host, port, idleMs, output, signal, ...options }: ServeOptions,
): Promise<void> {
  const { log } = output;
  const metrics = createMetrics();
  const { kernel, project, close } = await connect(root, {
    ...options,
    onEvent(event) {
      metrics.countEvent(event);
      const entry = entryOfEvent(event);
      if (entry) log(entry);
    },
    onNotice(notice) {
      metrics.countNotice(notice);
      log(entryOfNotice(notice));
    },
  });
  let served: ServedConsole | undefined;
  try {
    const { manifest, digest: build } = project.build;
    const authenticate = createAuthenticator({ ...manifest, keyrings: project.keyrings });
    const api = createService({ kernel, authenticate, metrics, log, idleMs });
    const handle: typeof api = (request) => (served && isForConsole(request) ? served.handle(request) : api(request));
    const server = await listen({ host, port, handle, onTurnedAway: metrics.countTurnedAway });
    served = serveConsole(options.console, { root, kernel, server, log, signal, idleMs });
    output.open({
      level: 'info',
      event: 'listening',
      url: server.url,
      project: manifest.project,
      build,
      store: kernel.context.database.address,
      environment: options.environment ?? null,
      dev: options.dev === true,
      pid: process.pid,
      ...served.announced,
    });
    hostKindWarnings(manifest).forEach(log);
    if (!server.isLoopback)
      log(
        warning(
          'no-tls',
          'Other machines can reach this address, and tokens cross it in the clear. Put a TLS proxy in front.',
        ),
      );
    await aborted(signal);
    log({ level: 'info', event: 'stopping' });
    await server.close(GRACE_MS);
  } finally {
    await close(GRACE_MS).finally(served?.close);
  }
}
