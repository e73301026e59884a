import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { copy, filesUnder, remove, withTemporaryFolder } from './files.ts';
import { warnOfUntrackedFiles } from './nix/flake.ts';
import { readSharedOptions, SHARED_HELP, SHARED_OPTIONS, userPath, withUsage } from './nix/options.ts';
import type { Store } from './nix/store.ts';
import { releaseDifferences } from './release/compare.ts';
import { buildRelease, rebuildRelease } from './release/rebuild.ts';

const USAGE = `Usage: npm run release -- [OPTION]...

Fetches the pinned inputs, runs \`nix build .#release\`, and copies the result to release/.

  --verify [FOLDER]  rebuild in an empty store, and compare every byte with FOLDER
                     (default: release/, which is made first if it is not there)
${SHARED_HELP}`;

const RELEASE = 'release';
const DIFFERENCES_SHOWN_MAX = 100;

function release(store: Store, from: string | undefined): void {
  const built = buildRelease(store, from);
  remove(RELEASE);
  copy(built, RELEASE);
  console.log(`The release is in ${RELEASE}/:\n${readFileSync(join(RELEASE, 'SHA256SUMS'), 'utf8').trimEnd()}`);
}

function verify(folder: string, from: string | undefined): void {
  if (!existsSync(join(folder, 'SHA256SUMS'))) {
    throw new Error(`${folder} holds no release: it has no SHA256SUMS. Give the folder with all of a release's files.`);
  }
  // With a listener, Ctrl-C ends the running Nix first, and the temporary store is removed on the way out.
  process.on('SIGINT', () => process.exit(130));
  const differences = withTemporaryFolder((scratch) => releaseDifferences(folder, rebuildRelease(scratch, from)));
  if (differences.length === 0) {
    console.log(`IDENTICAL: all ${filesUnder(folder).length} files in ${folder} were rebuilt, byte for byte.`);
    return;
  }
  console.log(`DIFFERENT: ${folder} is not what this source builds.`);
  for (const line of differences.slice(0, DIFFERENCES_SHOWN_MAX)) console.log(`  ${line}`);
  if (differences.length > DIFFERENCES_SHOWN_MAX)
    console.log(`  and ${differences.length - DIFFERENCES_SHOWN_MAX} more`);
  console.log('Check that this is the commit that it was made from, and that `git status` shows no edits.');
  process.exitCode = 1;
}

const { values, positionals } = withUsage(USAGE, () => {
  const parsed = parseArgs({ options: { ...SHARED_OPTIONS, verify: { type: 'boolean' } }, allowPositionals: true });
  const extra = parsed.positionals[parsed.values.verify ? 1 : 0];
  if (extra !== undefined) throw new Error(`Unexpected argument '${extra}'`);
  return parsed;
});

if (values.help) console.log(USAGE);
else {
  const { store, from } = readSharedOptions(values);
  const [given] = positionals;
  warnOfUntrackedFiles();
  if (!values.verify || (!given && !existsSync(RELEASE))) release(store, from);
  if (values.verify) verify(given ? userPath(given) : RELEASE, from);
}
