import { lstatSync, rmSync, symlinkSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { assertSandboxed, buildOutput, warnOfUntrackedFiles } from './nix/flake.ts';
import { assertCanExportTo, exportInputs, fetchInputs } from './nix/inputs.ts';
import { readSharedOptions, SHARED_HELP, SHARED_OPTIONS, userPath, withUsage } from './nix/options.ts';
import { onDisk, type Store } from './nix/store.ts';
import { run } from './programs.ts';

const USAGE = `Usage: npm run nix -- [OPTION]... [NIX COMMAND]

Fetches the pinned inputs, checks them, and builds ./result/bin/poly in Nix's sandbox.
Given a Nix command, such as "flake check" or "develop", runs that instead of the build.

  --export FOLDER    copy all inputs to this folder, and do not build
${SHARED_HELP}`;

const options = { ...SHARED_OPTIONS, export: { type: 'string' } } as const;

/** From the first word that is not one of our options, the arguments are Nix's. */
function parse(args: string[]) {
  const { tokens } = parseArgs({ args, options, strict: false, tokens: true });
  const end = tokens.find(({ kind }) => kind === 'positional')?.index ?? args.length;
  return { values: parseArgs({ args: args.slice(0, end), options }).values, nixCommand: args.slice(end) };
}

function buildResult(store: Store): void {
  if (lstatSync('result', { throwIfNoEntry: false })?.isSymbolicLink() === false) {
    throw new Error('./result is in the way of the link to the build. Move or remove it.');
  }
  rmSync('result', { force: true });
  if (store.folder) {
    // What is built for /nix/store cannot run from a store elsewhere, but the portable build can.
    symlinkSync(onDisk(store, buildOutput(store, 'portable', '.nix/result')), 'result');
    console.error(`The store is ${store.folder}; plain Nix commands need --store with that folder.`);
  } else buildOutput(store, 'poly', 'result');
  console.error('Built ./result/bin/poly');
}

const { values, nixCommand } = withUsage(USAGE, () => parse(process.argv.slice(2)));
if (values.help) console.log(USAGE);
else {
  const exportFolder = values.export && userPath(values.export);
  if (exportFolder) assertCanExportTo(exportFolder);
  const { store, from } = readSharedOptions(values);
  warnOfUntrackedFiles();
  fetchInputs(store, from);
  if (exportFolder) {
    exportInputs(exportFolder);
    console.error(`Exported to ${exportFolder}`);
  } else {
    assertSandboxed(store);
    if (nixCommand.length > 0) run('nix', nixCommand, { ...store, show: true });
    else buildResult(store);
  }
}
