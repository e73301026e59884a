// What the manual gives and test/docs/ does not run. commands.test.ts holds each row to the manual, and to its place.

const BUILD = 'tools/test/build';

/** By place: each command, or with it the text by which the place runs it. */
const PLACES = {
  '.ci/run': [
    'npm ci',
    'npm test',
    'npm run lint',
    'npm run lint:python',
    'npm run types',
    'npm run nix',
    './result/bin/poly check seeds/refund',
    ['apt-get install nix-bin', 'nix:nix-bin'],
  ],
  'tools/soak.ts': [
    ['npm run nix -- flake check', "['run', 'nix', '--', 'flake', 'check'"],
    ['npm run release', "['run', 'release']"],
    ['npm run release -- --verify', "['run', 'release', '--', '--verify']"],
    ['POLY_SOAK=1 npx vitest run test/audit/peers.test.ts', "POLY_SOAK: '1'"],
  ],
  [`${BUILD}/nix.test.ts`]: [['npm run nix -- --export ../poly-inputs', "npmRun('nix', '--export'"]],
  [`${BUILD}/suites/fresh-clone.ts`]: [
    ['nix build', "shop.nix('build'"],
    ['nix run', "['nix', 'run'"],
    ['nix store gc', "shop.nix('store', 'gc')"],
  ],
  [`${BUILD}/suites/changed-inputs.ts`]: [['npm run nix -- --from ../poly-inputs', "'--from', shop.exported"]],
  [`${BUILD}/suites/flake-outputs.ts`]: [
    ['nix develop', "'develop'"],
    ['npm run nix -- develop', "'develop'"],
    ['nix flake check', "'flake', 'check'"],
  ],
  [`${BUILD}/suites/installs.ts`]: [['poly pins verify', "npx('pins', 'verify')"]],
  [`${BUILD}/suites/packages.ts`]: [['npm run nix -- build .#poly-py', "npmRun('nix', 'build', '.#poly-py'"]],
  [`${BUILD}/suites/rebuilds.ts`]: [
    ['nix build --rebuild', "'--rebuild'"],
    ['nix build .#release', "shop.built('release')"],
    [
      'nix-store --add-fixed --recursive sha256 ../poly-inputs/poly-toolchain',
      "'--add-fixed', '--recursive', 'sha256'",
    ],
    ['nix-store --add-fixed sha512 ../poly-inputs/npm/*.tgz', "'--add-fixed', 'sha512'"],
    ['npm run release -- --verify path/to/folder', "'--verify', forged"],
  ],
  [`${BUILD}/suites/release-files.ts`]: [
    'git ls-files -z | xargs -0 sha256sum | sha256sum',
    ['sha256sum --check --strict SHA256SUMS', "'sha256sum', ['--check', '--strict', 'SHA256SUMS']"],
    ['tar -xzf poly-0.1.0-x86_64-linux.tar.gz', "succeed('tar', ['-xzf'"],
    ['poly-0.1.0-x86_64-linux/bin/poly pins verify', "succeed(link, ['pins', 'verify'])"],
  ],
  [`${BUILD}/suites/programs.ts`]: [
    ['nix flake init --template git+file:///path/to/poly', "'nix', 'flake', 'init', '--template'"],
  ],
  'tools/test/pin.test.ts': [['node tools/run.js pin patchelf@0.19.2', 'patchelf@']],
  'test/audit/recipe.test.ts': [
    'pnpm install --frozen-lockfile --ignore-scripts',
    'yarn install --frozen-lockfile --ignore-scripts',
    'yarn install --immutable --mode=skip-build',
  ],
  'packages/poly-py/test/packaging.test.ts': [
    ['python3 -m venv .venv', "'-m', 'venv'"],
    ['.venv/bin/pip install --no-index path/to/poly/packages/poly-py', "pip('install', '--no-index'"],
  ],
  'test/audit/peers.test.ts': [
    'npm ls --all',
    ['pnpm store status', 'pnpm10 store status'],
    ['pnpm install --frozen-lockfile', 'pnpm10 install --frozen-lockfile'],
  ],
  'test/release/second-deploy.test.ts': [['result/bin/billing upgrade --dry-run', "command('upgrade', '--dry-run')"]],
  'test/formats/frozen.test.ts': [['node tools/run.js formats', "'tools/run.js', 'formats'"]],
  'test/embed/packed.test.ts': [['node --test', "node(['--test'"]],
  'test/serve/demo.test.ts': [
    ['node demo.js', 'desk/demo.js'],
    ['node seeds/refund/demo.js', 'seeds/refund/demo.js'],
  ],
  'test/serve/concierge.test.ts': [
    ['node demo.js --keep', "'desk/demo.js', '--keep'"],
    ['node seeds/concierge/demo.js', 'desk/demo.js'],
  ],
  'test/run/billing.test.ts': [['node seeds/billing/demo.js', 'shop/demo.js']],
};

export const RUN_ELSEWHERE = Object.entries(PLACES).flatMap(([place, rows]) =>
  rows.map((row) => [row].flat()).map(([command, text = command]) => ({ command, place, text })),
);

/** Commands of the prose that no test runs, by the reason. */
export const NEVER_RUN = {
  'it runs the tests, this one too': ['.ci/run', 'npm run soak'],
  'it takes a quiet machine a quarter of an hour; the soak runs some of its rows': ['npm run bench'],
  'it names a command that needs more words': ['poly grant', 'poly mandate', 'poly new', 'poly run --mcp'],
  'it rewrites the lists that the tests are held to': ['npm run surface'],
  'it changes the machine': ['sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0'],
  'it is part of a command, or no command': ['npx --no', 'npx --no poly', 'git add', './pan -m1100000', 'poly root 1'],
};

/** By page: the languages whose blocks another test reads from that page, and how many there are. */
export const EXAMPLES_ELSEWHERE = {
  'docs/agents.md': { text: [1, 'test/mcp/program.test.ts'] },
  'docs/effects.md': { json: [1, 'test/run/effects-end-to-end.test.ts'], ts: [2, 'test/types-command.test.ts'] },
  'docs/fmt.md': { poly: [2, 'test/edit/commands.test.ts'] },
  'docs/operating.md': { json: [1, 'test/operate/edges.test.ts'] },
  'docs/project.md': { json: [1, 'test/admission/manifest.test.ts'] },
  'docs/python.md': { python: [2, 'packages/poly-py/test/python.ts'], text: [2, 'packages/poly-py/test/python.ts'] },
  'docs/testing.md': { js: [1, 'test/embed/packed.test.ts'] },
  'docs/types.md': { ts: [1, 'test/types-command.test.ts'] },
  'docs/upgrade.md': { diff: [3, 'test/release/second-deploy.test.ts'] },
  'docs/wave.md': { json: [1, 'test/contract.test.ts'] },
  'seeds/billing/README.md': { console: [1, 'test/run/billing.test.ts'] },
  'seeds/concierge/README.md': { console: [1, 'test/serve/concierge.test.ts'] },
  'seeds/refund/README.md': { console: [1, 'test/serve/demo.test.ts'] },
};

/** Sketches, the grammar, and the settings of other programs. */
export const UNCHECKED_LANGUAGES = ['', 'ebnf', 'elisp', 'ini', 'lua', 'nix', 'toml', 'yaml'];
