// `poly run --mcp`: an admitted program, for one agent. No tool signs anything.
import { logTo, openAgentSession } from '@poly-lang/api/agent-session';
import type { Server } from '@poly-lang/api/commands';
import { UsageError } from '@poly-lang/core';
import { serverWith, serveUntilClosed } from '../tool.ts';
import { actionTools } from './actions.ts';
import { underKey } from './agent-tool.ts';
import { instanceTools } from './instances.ts';
import { whoamiTool } from './whoami.ts';

const NO_ACTIONS =
  'poly.json allows an agent no action. A person lists some under `callers.agent`, and admits the program again.';

const instructionsFor = (project: string, agent: string): string =>
  [
    `These tools act on ${project}, a running Poly program, as the agent ${agent}.`,
    'Each tool named Machine_Action offers that action to one instance. A rejection changes nothing, and says what is enabled.',
    'An accepted action may cause effects. A gate judges each under the mandate that a person gave you, and allows it, denies it, or escalates it to a person.',
    '`whoami` shows that mandate.',
    'You cannot approve an effect or widen your mandate. Do not try to get round a denial, as by splitting a request: tell the person.',
  ].join(' ');

export const serve: Server = async (invocation) => {
  const stray = ['host', 'port', 'console-url'].find((name) => invocation.options[name] !== undefined);
  if (stray) throw new UsageError(`\`--mcp\` listens on no address, so it takes no \`--${stray}\`.`);
  const { log, open } = logTo(process.stderr);
  const session = await openAgentSession(invocation, log);
  try {
    const { kernel } = session;
    const { manifest, digest: build } = kernel.context.program.build;
    const [{ project }, agent, actions] = [manifest, session.caller().name, actionTools(kernel)];
    open({ level: 'info', event: 'serving', project, build, agent, store: kernel.context.database.address });
    if (actions.length === 0) log({ level: 'warn', event: 'notice', code: 'no-actions', message: NO_ACTIONS });
    const tools = [...actions, ...instanceTools(kernel), whoamiTool(session)].map((tool) =>
      underKey(session, log, tool),
    );
    const instructions = actions.length > 0 ? instructionsFor(project, agent) : NO_ACTIONS;
    await serveUntilClosed(() => serverWith(`poly-${project}`, instructions, tools), invocation.signal);
  } finally {
    await session.close();
  }
  return 0;
};
