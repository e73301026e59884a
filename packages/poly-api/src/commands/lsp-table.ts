import type { Command } from './command.ts';

export const LSP: Command = {
  name: 'lsp',
  summary: 'Serve an editor: errors as you type, and a verdict on each property',
  operands: { usage: '', min: 0, max: 0 },
  options: [{ name: 'stdio', help: 'Talk over standard input and output, as is the default' }],
  examples: [['poly lsp', 'what an editor starts']],
  personOnly: false,
  server: { name: 'lsp' },
};
