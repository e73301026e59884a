import type { Command } from './command.ts';

export const VIEW_COMMANDS: readonly Command[] = [
  {
    name: 'graph',
    summary: "Print a machine's state diagram by its first field, as Mermaid or DOT",
    operands: { usage: '[FILE|FOLDER]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [
      { name: 'format', value: 'NAME', help: 'mermaid or dot (default: mermaid)' },
      {
        name: 'machine',
        value: 'NAME',
        help: 'Draw only this machine, or this configuration (default: every machine)',
      },
      { name: 'set', value: 'NAME=VALUE', repeatable: true, help: 'Give a `const` another value' },
      { name: 'max-nodes', value: 'N', help: 'Draw N values of the field, and the rest as one (default: 100)' },
      { name: 'max-states', value: 'N', help: 'Stop a machine after N states' },
      { name: 'max-memory', value: 'SIZE', help: 'Stop when the search needs more, as in 512M or 4G (default: half)' },
      { name: 'timeout', value: 'TIME', help: 'Stop after this long in all, as in 500ms, 30s or 5m' },
    ],
    examples: [
      ['poly graph refund.poly', 'Mermaid, to paste into Markdown'],
      ['poly graph shop.poly --machine Order --format dot', 'one machine, for Graphviz'],
    ],
    personOnly: false,
    load: async () => (await import('./graph.ts')).run,
  },
  {
    name: 'export cedar',
    summary: 'Print the Cedar text that a policy is lowered to',
    operands: { usage: '[FILE|FOLDER]', min: 0, max: 1 },
    options: [],
    examples: [['poly export cedar refund.policy.poly', 'what the gate asks Cedar']],
    personOnly: false,
    load: async () => (await import('./export-cedar.ts')).run,
  },
  {
    name: 'explain',
    summary: 'Say what a code means, with a program that causes it and the fix',
    operands: { usage: '[CODE]', min: 0, max: 1 },
    options: [],
    examples: [
      ['poly explain PL4003', 'one code'],
      ['poly explain', 'list them all'],
    ],
    personOnly: false,
    load: async () => (await import('./explain.ts')).run,
  },
];
