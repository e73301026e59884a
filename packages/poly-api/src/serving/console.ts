// Whether `poly run` serves the console, and how its link reaches the person who started it and nobody else.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type HttpReply, type HttpRequest, messageOf, refusalReply, UsageError } from '@poly-lang/core';
import type { HttpServer } from '@poly-lang/io/server';
import type { Kernel } from '@poly-lang/run';
import type { Log } from '@poly-lang/serve';
import { createConsole, isLoopbackName } from '@poly-lang/serve/console';
import { claimStateFile } from '../running/places.ts';
import { createDiagrams } from './diagrams.ts';

export interface ConsoleOptions {
  readonly isOff: boolean;
  readonly publicUrl?: URL;
  /** A log that is kept is read by more people than may read the store, so otherwise the link goes to a private file. */
  readonly logsLink: boolean;
  readonly storeFlags: string;
}

export interface ServedConsole {
  /** For the log's first line. */
  readonly announced: { readonly console: string | null; readonly consoleFile?: string };
  handle(request: HttpRequest): Promise<HttpReply>;
  close(): void;
}

export function parseConsoleUrl(given: string): URL {
  const url = URL.canParse(given) ? new URL(given) : undefined;
  const isPrivate = url?.protocol === 'https:' || (url?.protocol === 'http:' && isLoopbackName(url.hostname));
  if (url && isPrivate && url.href === url.origin + url.pathname) return new URL(url.href.replace(/\/?$/, '/'));
  throw new UsageError(
    '`--console-url` takes the address at which browsers reach this server, such as https://poly.example.com, with no password or query. Only loopback may be http://.',
  );
}

const absent = (message: string): ServedConsole => ({
  announced: { console: null },
  handle: async () => refusalReply({ code: 'not-found', message }),
  close() {},
});

function writePrivately(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true });
  rmSync(path, { force: true });
  writeFileSync(path, text, { flag: 'wx', mode: 0o600 });
}

export function serveConsole(
  { isOff, publicUrl, logsLink, storeFlags }: ConsoleOptions,
  parts: { root: string; kernel: Kernel; server: HttpServer; log: Log; signal: AbortSignal; idleMs?: number },
): ServedConsole {
  const { root, kernel, server, log, signal, idleMs } = parts;
  if (isOff) return absent('The console is off. Start the server without `--no-console`.');
  if (!server.isLoopback && !publicUrl)
    return absent('The console is off, since other machines can reach this address. Give `--console-url`.');
  const base = publicUrl?.href ?? `${server.url}/`;
  let consoleFile: string | undefined;

  function announce(): ServedConsole['announced'] {
    const link = base + invite();
    if (logsLink) return { console: link };
    try {
      const path = claimStateFile(root, `console-${new URL(server.url).host.replace(/\W+/g, '-')}.txt`);
      writePrivately(path, `${link}\n`);
      consoleFile = path;
      return { console: `${base}console/`, consoleFile };
    } catch (error) {
      const message = `The console's link cannot be written, so nobody can be let in: ${messageOf(error)}. Let the server write to that folder, or pass \`--no-console\`.`;
      log({ level: 'warn', event: 'notice', code: 'no-console-link', message });
      return { console: null };
    }
  }

  const { invite, handle } = createConsole({
    ...{ kernel, dir: root, storeFlags, idleMs, publicUrl, log },
    diagrams: createDiagrams(signal),
    onEntered: () => log({ level: 'info', event: 'console-entered', ...announce() }),
  });
  return { announced: announce(), handle, close: () => consoleFile && rmSync(consoleFile, { force: true }) };
}
