import { ADMISSION_COMMANDS, ADMISSION_TASKS } from './admission-table.ts';
import { ADVICE_COMMANDS } from './advice-table.ts';
import { AUDIT_COMMANDS } from './audit-table.ts';
import { CHECK } from './check-table.ts';
import type { Command, OptionSpec, Task } from './command.ts';
import { CONTRACT } from './contract-table.ts';
import { DOCS } from './docs-table.ts';
import { EDIT_COMMANDS } from './edit-table.ts';
import { GATE_COMMANDS, GATE_TASK } from './gate-table.ts';
import { GRADE_COMMANDS } from './grade-table.ts';
import { LEDGER_COMMANDS, LEDGER_TASK } from './ledger-table.ts';
import { LSP } from './lsp-table.ts';
import { MCP } from './mcp-table.ts';
import { MINE_COMMANDS } from './mine-table.ts';
import { OPERATE_COMMANDS } from './operate-table.ts';
import { RECONCILE } from './reconcile-table.ts';
import { SERVE_COMMANDS } from './serve-table.ts';
import { TYPES_COMMANDS } from './types-table.ts';
import { VIEW_COMMANDS } from './view-table.ts';

export type * from './command.ts';

const FROM: OptionSpec = { name: 'from', value: 'FOLDER', help: "Look for tarballs here as well as in npm's cache" };

export const COMMANDS: readonly Command[] = [
  CHECK,
  {
    name: 'new',
    summary: 'Start a project: a small program of your own, a seed, or what a pinned drafter writes and repairs',
    operands: { usage: 'DIR ["WHAT IT SHOULD DO"]', min: 0, max: Number.POSITIVE_INFINITY },
    options: [
      { name: 'seed', value: 'NAME', help: 'Copy this seed; with a description, show it to the drafter first' },
      { name: 'list', help: 'Show the seeds' },
      { name: 'from', value: 'FILE', help: 'Read the description from a file, or from standard input with -' },
      {
        name: 'min',
        value: 'PERCENT',
        help: 'The share of mutants that a draft must catch; 0 turns grading off (default: 80)',
      },
      { name: 'rounds', value: 'N', help: 'Ask for at most N drafts, the first included (default: 5)' },
      { name: 'timeout', value: 'TIME', help: "Give the drafter this long for each draft (default: its pin's)" },
      { name: 'max-states', value: 'N', help: 'Stop checking a draft after N states (default: 2,000,000)' },
    ],
    examples: [
      ['poly new desk --seed refund', 'a working project, with no model'],
      ['poly new escrow', 'one small file, to make your own'],
      ['poly new cards "gift cards that are never overspent"', 'draft it, check it, and repair it'],
      ['poly new cards --from spec.md --rounds 8', 'from a longer description, with more tries'],
    ],
    personOnly: false,
    load: async () => (await import('./new.ts')).run,
  },
  ...GRADE_COMMANDS,
  ...VIEW_COMMANDS,
  ...EDIT_COMMANDS,
  ...TYPES_COMMANDS,
  DOCS,
  LSP,
  MCP,
  ...MINE_COMMANDS,
  ...ADMISSION_COMMANDS,
  ...LEDGER_COMMANDS,
  ...SERVE_COMMANDS,
  ...GATE_COMMANDS,
  ...ADVICE_COMMANDS,
  ...AUDIT_COMMANDS,
  ...OPERATE_COMMANDS,
  RECONCILE,
  CONTRACT,
  {
    name: 'pins tool',
    summary: 'Pin the program that drafts for `poly new`, in your own configuration, or show its pin',
    operands: { usage: 'drafter [PATH] [-- ARGUMENT...]', min: 1, max: Number.POSITIVE_INFINITY },
    options: [
      { name: 'profile', value: 'NAME', help: 'How to run it: one in pins/profiles, or a JSON file (default: plain)' },
      { name: 'env', value: 'NAMES', help: 'More variables that it may see, as in HOME,HTTPS_PROXY' },
      { name: 'interpreter', value: 'PATH', help: 'What runs a script (default: what its #! line names)' },
      { name: 'timeout', value: 'TIME', help: "Its time for each draft, as in 90s or 20m (default: the profile's)" },
      { name: 'remove', help: 'Forget the pin' },
    ],
    examples: [
      ['poly pins tool drafter ./ask-model --profile plain', 'pin a program that reads a prompt and writes text'],
      ['poly pins tool drafter /usr/bin/runner --env HOME -- run my-model', 'with a variable and fixed arguments'],
      ['poly pins tool drafter', 'show the pin, and whether it still holds'],
    ],
    personOnly: true,
    load: async () => (await import('./pins-tool.ts')).run,
  },
  {
    name: 'pins verify',
    summary: 'Check every byte of this Poly against its pins, and list what could not be checked',
    operands: { usage: '[release|toolchain|lockfile|engines|tools|stdlib]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [{ name: 'all', help: 'Ask for every part, so that one this copy lacks makes it INCONCLUSIVE' }, FROM],
    examples: [
      ['poly pins verify', 'every part that this copy of Poly holds'],
      ['poly pins verify engines stdlib', 'only these, and CLEAN only if both could be checked'],
    ],
    personOnly: false,
    load: async () => (await import('./pins-verify.ts')).run,
  },
  {
    name: 'vendor add',
    summary: 'Copy an npm package and its dependencies into vendor/, pin every file, and show what changed',
    operands: { usage: 'NAME@VERSION|TARBALL...', min: 1, max: Number.POSITIVE_INFINITY },
    options: [
      { name: 'name', value: 'ENGINE', help: "The folder in vendor/ (default: the package's name)" },
      { name: 'why', value: 'TEXT', help: 'Why you use it, kept in engine.json' },
      FROM,
    ],
    examples: [
      ['poly vendor add ms@2.1.3', "vendor a package from npm's cache, or move it to this version"],
      ['poly vendor add app-1.0.0.tgz lib-2.0.0.tgz', 'from a tarball, with one of its dependencies'],
    ],
    personOnly: false,
    load: async () => (await import('./vendor-add.ts')).run,
  },
  {
    name: 'vendor sync',
    summary: 'Make the copies in vendor/ from the pinned tarballs',
    operands: { usage: '[ENGINE]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [FROM],
    examples: [
      ['poly vendor sync', 'after a clone, or to undo edits to a copy'],
      ['poly vendor sync --from tarballs', 'on a machine with no network'],
    ],
    personOnly: false,
    load: async () => (await import('./vendor-sync.ts')).run,
  },
  {
    name: 'vendor verify',
    summary: 'Check every file in vendor/ against its record, and each record against its tarballs',
    operands: { usage: '[ENGINE]...', min: 0, max: Number.POSITIVE_INFINITY },
    options: [FROM],
    examples: [
      ['poly vendor verify', 'every engine of this project'],
      ['poly vendor verify ms --json', 'one engine, for a program to read'],
    ],
    personOnly: false,
    load: async () => (await import('./vendor-verify.ts')).run,
  },
];

/** The order of `poly --help`. A test sees that each command is in one. */
export const TASKS: readonly Task[] = [
  { title: 'Start a program', commands: ['new', 'mine', 'docs'] },
  { title: 'Check it', commands: ['check', 'grade'] },
  { title: 'Understand and tidy it', commands: ['try', 'graph', 'explain', 'fmt', 'types', 'export cedar'] },
  { title: 'Work in an editor, or with an agent', commands: ['lsp', 'mcp'] },
  ...ADMISSION_TASKS,
  { title: 'Run it', commands: SERVE_COMMANDS.map(({ name }) => name) },
  GATE_TASK,
  { title: 'Judge its rules and answers', commands: ['adjudicate', 'verdict'] },
  { title: 'Operate it', commands: [...OPERATE_COMMANDS.map(({ name }) => name), 'reconcile'] },
  LEDGER_TASK,
  { title: "Audit a project's dependencies", commands: ['pins audit', 'pins diff', 'pins sbom'] },
  { title: 'Pin and vendor', commands: ['pins verify', 'pins tool', 'vendor add', 'vendor sync', 'vendor verify'] },
  { title: 'Test the reactive graph', commands: ['contract'] },
];
