import type { Command } from './command.ts';

export const MCP: Command = {
  name: 'mcp',
  summary: 'Serve a coding agent: the commands that write and check programs, as MCP tools',
  operands: { usage: '[DIR]', min: 0, max: 1 },
  options: [],
  examples: [['poly mcp', "what an agent's host starts; paths stay inside this folder"]],
  personOnly: false,
  server: { name: 'mcp' },
};
