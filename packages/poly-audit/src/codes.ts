// Every kind of finding. The keys are public: reports, baselines and exceptions hold them. Reports follow this order.
import type { Verdict } from '@poly-lang/core';

export interface Cause {
  readonly verdict: Verdict;
  readonly title: string;
  readonly fix: string;
  /**
   * What may set it aside. `baseline`: a baseline or an exception. `hash`: only an exception that names the bytes.
   * `exception`: any exception.
   */
  readonly waiver: 'baseline' | 'hash' | 'exception' | 'none';
}

const REINSTALL = 'Find out what changed it, then delete node_modules and install from the lockfile.';

const refused = (title: string, fix: string): Cause => ({ verdict: 'REFUSED', title, fix, waiver: 'none' });
const found = (waiver: Cause['waiver'], title: string, fix: string): Cause => ({
  verdict: 'FINDINGS',
  title,
  fix,
  waiver,
});
const open = (waiver: Cause['waiver'], title: string, fix: string): Cause => ({
  verdict: 'INCONCLUSIVE',
  title,
  fix,
  waiver,
});

export const CAUSES = {
  'input-damaged': refused(
    'A file cannot be used',
    'Restore it from version control, or have its tool write it again.',
  ),

  'file-changed': found('hash', 'An installed file differs from its archive', REINSTALL),
  'file-added': found('hash', 'An installed file is in no archive', REINSTALL),
  'file-missing': found('exception', 'A file of the archive is not installed', REINSTALL),
  'file-executable': found('hash', "An installed file's executable bit differs", REINSTALL),
  'file-link': found('hash', 'A link stands where the pins have none, or leads elsewhere', REINSTALL),
  'bin-target': found('hash', 'A command in .bin does not run what its package declares', REINSTALL),
  'package-unlisted': found(
    'hash',
    'An installed package is in no lockfile',
    'Delete node_modules and install from the lockfile. If you need the package, add it to package.json.',
  ),
  'package-missing': found('exception', 'A pinned package is not installed', 'Install from the lockfile.'),
  'package-replaced': found('hash', 'Another package or version is installed than the pinned one', REINSTALL),
  'archive-mismatch': found(
    'hash',
    'An archive does not have the pinned hash',
    'Delete that archive and fetch it again. If it still differs, the pin was edited or the source has changed.',
  ),
  'archive-identity': found(
    'baseline',
    'An archive holds another name or version than the lockfile says',
    'Remove the entry from the lockfile and have the package manager pin it again.',
  ),
  'patch-mismatch': found(
    'hash',
    'A patch is not the one that the lockfile pins',
    'Review the patch, then install again so that the lockfile pins it.',
  ),
  'vendor-record': found(
    'none',
    'A record in vendor/ differs from its tarballs',
    'Run `poly vendor add` for it again.',
  ),

  'resolved-mismatch': found(
    'baseline',
    'A pin leads to another package or version than was asked for',
    'Find the commit that did this. Remove the entry from the lockfile and have the package manager pin it again.',
  ),
  'host-unknown': found(
    'baseline',
    'A package comes from a host that is neither a configured registry nor allowed',
    'Pin it from your registry, or add the host to `allowedHosts` in pins/audit.json.',
  ),
  'plain-http': found('baseline', 'A source is fetched without encryption', 'Use an https or ssh address.'),
  'hash-missing': found(
    'baseline',
    'A pin has no hash',
    'Delete node_modules, remove the entry from the lockfile and have its tool pin it again.',
  ),
  'hash-weak': found(
    'baseline',
    'A pin has only a weak hash',
    'Remove the entry and pin it again with a current package manager, or move to a release that has a SHA-512.',
  ),
  'ref-movable': found(
    'baseline',
    'A branch or tag stands where a commit or digest belongs',
    'Write the full commit, or @sha256:DIGEST for an image. `tagOwners` in pins/audit.json lists who may use tags.',
  ),
  'lock-out-of-step': found(
    'baseline',
    'Manifest and lockfile are out of step',
    "Run the package manager's install, review the change to the lockfile and commit it.",
  ),

  'script-output': open(
    'hash',
    'A file differs in a package that has an install script',
    'Install with --ignore-scripts, or review the file and name its hash in an exception in pins/audit.json.',
  ),
  'archive-missing': open(
    'exception',
    'No archive is at hand to compare a package with',
    'Run `poly pins audit --print-missing | xargs -r npm cache add`, or pass --tarballs DIR.',
  ),
  'archive-unreadable': open('exception', 'An archive cannot be unpacked', 'Look at it by hand before you trust it.'),
  'package-unhashed': open(
    'baseline',
    'The lockfile holds no hash of an archive to compare a package with',
    'Pin a tarball with a hash, or review the package and name this hash in an exception or a baseline.',
  ),
  'not-compared': open(
    'exception',
    'Something could not be looked at',
    'Make it readable and keep it inside the project.',
  ),
  'not-installed': open(
    'exception',
    'Nothing is installed from a lockfile',
    'Install it, pass --lock-only, or add its folder to `exclude` in pins/audit.json.',
  ),
  'lockfile-missing': open(
    'baseline',
    'Dependencies have no lockfile that Poly reads',
    'Commit a lockfile of npm, pnpm or Yarn, or add the folder to `exclude` in pins/audit.json.',
  ),
  'ref-unknown': open(
    'baseline',
    'A reference is only known when it is used',
    'Write it out, with its digest or commit.',
  ),
  'nothing-to-audit': open('none', 'There is nothing to audit', 'Name the folder that holds the lockfile.'),
} as const satisfies Record<string, Cause>;

export type Code = keyof typeof CAUSES;

export const CODES = Object.keys(CAUSES) as Code[];
