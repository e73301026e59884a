import type { AgentSession } from '@poly-lang/api/agent-session';
import { type JsonObject, messageOf, printable } from '@poly-lang/core';
import { type Authenticated, type Log, parseJson, refusalOf } from '@poly-lang/serve';
import type { Answer, Tool } from '../tool.ts';

export interface Call {
  readonly args: JsonObject;
  readonly caller: Authenticated;
  readonly signal: AbortSignal;
}

export interface AgentTool extends Omit<Tool, 'call'> {
  readonly call: (call: Call) => Promise<Answer>;
}

export const text = (description: string): JsonObject => ({ type: 'string', description });

/** The key is judged at each call, so that to revoke it stops a server that is running. */
export const underKey = (session: AgentSession, log: Log, tool: AgentTool): Tool => ({
  ...tool,
  async call(given, { mcpReq: { signal } }) {
    try {
      const caller = session.caller();
      // What HTTP refuses, since the ledger could not hold it.
      const args = parseJson(JSON.stringify(given), 'The call') as JsonObject;
      return await tool.call({ args, caller, signal });
    } catch (error) {
      const { code, message } = refusalOf(error);
      if (code === 'internal' || code === 'unavailable')
        log({ level: 'error', event: 'call', tool: tool.name, code, message: messageOf(error) });
      return { text: printable(message), json: { error: { code, message } }, isError: true };
    }
  },
});
