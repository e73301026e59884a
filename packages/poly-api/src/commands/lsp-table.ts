import type { Command } from './command.ts';

export const LSP: Command = {
  name: 'lsp',
  summary: 'Serve an editor: errors as you type, and a verdict on each property',
  operands: { usage: '', min: 0, max: 0 },
  options: [
    { name: 'stdio', help: 'Talk over standard input and output, as is the default' },
    { name: 'clientProcessId', value: 'N', help: 'Ignored: some editors pass it, and the server ends with its input' },
    { name: 'max-states', value: 'N', help: 'Stop a machine after N states' },
    { name: 'max-memory', value: 'SIZE', help: 'Stop a search that needs more (default: 1G)' },
    { name: 'timeout', value: 'TIME', help: 'Stop a search after this long' },
  ],
  examples: [['poly lsp', 'what an editor starts']],
  personOnly: false,
  server: { name: 'lsp' },
};
