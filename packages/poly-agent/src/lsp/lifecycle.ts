// The protocol serves nothing before `initialize` or after `shutdown`. The library leaves that rule to the server.
import { type DataCallback, ErrorCodes, Message, type ResponseMessage } from 'vscode-languageserver';

type Stage = 'new' | 'serving' | 'shut';
type Refusal = NonNullable<ResponseMessage['error']>;

function refusalOf(stage: Stage, method: string): Refusal | undefined {
  if (stage === 'shut') return { code: ErrorCodes.InvalidRequest, message: 'The server is shut down. Send `exit`.' };
  if (stage === 'new' && method !== 'initialize')
    return { code: ErrorCodes.ServerNotInitialized, message: 'Send `initialize` first.' };
  if (stage === 'serving' && method === 'initialize')
    return { code: ErrorCodes.InvalidRequest, message: '`initialize` has been sent already.' };
  return undefined;
}

/** Passes on each message that comes in its turn. Out of turn, a request is refused and a notification is dropped. */
export function inTurn(onMessage: DataCallback, reply: (response: ResponseMessage) => void): DataCallback {
  let stage: Stage = 'new';
  return (message) => {
    if (Message.isRequest(message)) {
      const error = refusalOf(stage, message.method);
      if (error) return reply({ jsonrpc: '2.0', id: message.id, error });
      stage = message.method === 'shutdown' ? 'shut' : 'serving';
    } else if (Message.isNotification(message) && stage !== 'serving' && message.method !== 'exit') {
      return;
    }
    onMessage(message);
  };
}
