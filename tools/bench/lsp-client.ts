// An editor's side of `poly lsp`, with the protocol's own client library. The benchmark and the tests share it.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { resolve } from 'node:path';
import {
  type ClientCapabilities,
  createProtocolConnection,
  InitializeRequest,
  PublishDiagnosticsNotification,
  type PublishDiagnosticsParams,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-languageserver-protocol/node';
import { POLY } from './measure.ts';

export async function startEditor(capabilities: ClientCapabilities = {}, flags: readonly string[] = []) {
  const server = spawn(process.execPath, [resolve(POLY), 'lsp', '--stdio', ...flags], {
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  const connection = createProtocolConnection(
    new StreamMessageReader(server.stdout),
    new StreamMessageWriter(server.stdin),
  );
  const latest = new Map<string, PublishDiagnosticsParams>();
  const published = new EventEmitter();
  connection.onNotification(PublishDiagnosticsNotification.type, (params) => {
    latest.set(params.uri, params);
    published.emit('any');
  });
  connection.listen();
  const initialized = await connection.sendRequest(InitializeRequest.type, {
    processId: process.pid,
    rootUri: null,
    capabilities,
  });
  await connection.sendNotification('initialized', {});

  /** The latest diagnostics of a document, as soon as they pass the test. */
  async function diagnostics(
    uri: string,
    test: (params: PublishDiagnosticsParams) => boolean,
  ): Promise<PublishDiagnosticsParams> {
    for (const signal = AbortSignal.timeout(60_000); ; await once(published, 'any', { signal })) {
      const params = latest.get(uri);
      if (params && test(params)) return params;
    }
  }

  /** Gives the server's exit code. */
  async function quit(): Promise<unknown> {
    await connection.sendRequest('shutdown');
    await connection.sendNotification('exit');
    const [code] = await exited;
    connection.dispose();
    return code;
  }
  return { server, connection, initialized, diagnostics, quit };
}
