import type { ServerContext } from '@modelcontextprotocol/server';
import type { Command } from '@poly-lang/api/commands';
import { printable } from '@poly-lang/core';
import type { Tool } from '../tool.ts';
import { OFFERS, optionsOf, schemaOf } from './offered.ts';
import type { Threads } from './threads.ts';

const PROGRESS_EVERY_MS = 500;

function progressTo({ mcpReq }: ServerContext): (line: string) => void {
  const progressToken = mcpReq._meta?.progressToken;
  let [progress, sentAtMs] = [0, Number.NEGATIVE_INFINITY];
  return (line) => {
    if (progressToken === undefined || mcpReq.signal.aborted || performance.now() - sentAtMs < PROGRESS_EVERY_MS)
      return;
    sentAtMs = performance.now();
    const params = { progressToken, progress: ++progress, message: printable(line) };
    // The client may have gone, and the call is then cancelled.
    mcpReq.notify({ method: 'notifications/progress', params }).catch(() => {});
  };
}

export function commandTools(root: string, commands: readonly Command[], threads: Threads): Tool[] {
  return OFFERS.flatMap((offer): Tool[] => {
    const command = commands.find(({ name }) => name === offer.command);
    if (!command || command.personOnly) return [];
    const specs = [...offer.operands, ...optionsOf(command)];
    return [
      {
        name: offer.tool,
        description: `${command.summary}. This is \`poly ${command.name}\`.`,
        parameters: Object.fromEntries(specs.map((spec) => [spec.name, schemaOf(spec)])),
        required: offer.operands.slice(0, command.operands.min).map(({ name }) => name),
        annotations: {
          readOnlyHint: offer.writes === 'nothing',
          destructiveHint: offer.writes === 'over files',
          openWorldHint: offer.tool === 'new',
        },
        call: (args, context) => threads.run({ root, offer, args }, context.mcpReq.signal, progressTo(context)),
      },
    ];
  });
}
