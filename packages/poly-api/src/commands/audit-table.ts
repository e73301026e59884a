import type { Command, OptionSpec } from './command.ts';

const TARBALLS: OptionSpec = {
  name: 'tarballs',
  value: 'DIR',
  help: "Look for archives here as well as in npm's and Yarn's caches",
};
const PRINT_MISSING: OptionSpec = {
  name: 'print-missing',
  help: 'Print only the archives that are not at hand, for `xargs -r npm cache add`',
};

export const AUDIT_COMMANDS: readonly Command[] = [
  {
    name: 'pins audit',
    summary: "Check any project's pins, and each installed file against the archive that its lockfile pins",
    operands: { usage: '[DIR]', min: 0, max: 1 },
    options: [
      { name: 'lock-only', help: 'Check only the pins: no archive and no installed file' },
      TARBALLS,
      PRINT_MISSING,
      { name: 'baseline', value: 'FILE', help: 'Fail only on findings that FILE does not hold' },
      {
        name: 'write-baseline',
        value: 'FILE',
        help: "Record today's findings in FILE; changed bytes are never recorded",
      },
      { name: 'sarif', help: 'Print the result as SARIF 2.1.0' },
    ],
    examples: [
      ['poly pins audit', 'every lockfile, workflow and Dockerfile in and below this folder'],
      ['poly pins audit --print-missing | xargs -r npm cache add', 'fetch the archives that are not at hand'],
      ['poly pins audit --lock-only --sarif', 'the pins alone, for a code-scanning service'],
    ],
    personOnly: false,
    load: async () => (await import('./pins-audit.ts')).run,
  },
  {
    name: 'pins sbom',
    summary: "Print a CycloneDX bill of materials of a project's pins, the same bytes on every run",
    operands: { usage: '[DIR]', min: 0, max: 1 },
    options: [],
    examples: [['poly pins sbom > sbom.cdx.json', 'every pin in and below this folder']],
    personOnly: false,
    load: async () => (await import('./pins-sbom.ts')).run,
  },
  {
    name: 'pins diff',
    summary: 'Review a change to a lockfile: what came, went and moved, and any new install script, host or hash',
    operands: { usage: 'OLD NEW', min: 2, max: 2 },
    options: [TARBALLS, PRINT_MISSING],
    examples: [['poly pins diff <(git show main:package-lock.json) package-lock.json', 'what this branch changes']],
    personOnly: false,
    load: async () => (await import('./pins-diff.ts')).run,
  },
];
