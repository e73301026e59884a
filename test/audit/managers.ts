// Real package managers, each run with caches of its own that start empty.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { write } from '../../packages/poly-pins/test/fixtures.ts';
import { PLAIN_ENV, POLY } from '../cli.ts';

const PROGRAMS = {
  pnpm8: 'pnpm8/bin/pnpm.cjs',
  pnpm10: 'pnpm10/bin/pnpm.cjs',
  pnpm12: 'pnpm12/bin/pnpm.mjs',
  yarn1: 'yarn-classic/bin/yarn.js',
  yarn4: 'yarn-berry/bin/yarn.js',
  'lockfile-lint': 'lockfile-lint/bin/lockfile-lint.js',
};

/** A nested npm would inherit the settings of the one that runs the tests, and Yarn Berry is immutable under CI. */
const OWN_ENV = Object.fromEntries(
  Object.entries(PLAIN_ENV).filter(([name]) => !/^(CI$|YARN_|npm_(?!config_(registry|userconfig)$))/i.test(name)),
);

function run(cwd, env, command) {
  const { status, stdout, stderr } = spawnSync('bash', ['-o', 'pipefail', '-c', command], {
    cwd,
    env,
    encoding: 'utf8',
  });
  return { status, stdout, stderr };
}

function succeeded({ status, stdout, stderr }) {
  if (status !== 0) throw new Error(`It exited with ${status}:\n${stdout}\n${stderr}`);
  return stdout;
}

/** Installs the managers for a suite. `machine(name)` gives a folder, and a shell in which they and `poly` are commands. */
export function withManagers() {
  const suite = {};
  beforeAll(() => {
    suite.root = realpathSync(mkdtempSync(join(tmpdir(), 'poly-audit-')));
    suite.tools = join(suite.root, 'managers');
    cpSync('test/audit/managers', suite.tools, { recursive: true });
    succeeded(run(suite.tools, OWN_ENV, 'npm ci --ignore-scripts --prefer-offline'));
    suite.registry = succeeded(run(suite.root, OWN_ENV, 'npm config get registry')).trim();
    const scripts = Object.entries(PROGRAMS).map(([name, path]) => [name, join(suite.tools, 'node_modules', path)]);
    for (const [name, script] of [...scripts, ['poly', POLY]]) {
      write(suite.root, `bin/${name}`, `#!/bin/sh\nexec '${process.execPath}' '${script}' "$@"\n`, 0o755);
    }
  }, 300_000);
  afterAll(() => rmSync(suite.root, { recursive: true, force: true }), 300_000);

  suite.auditTools = () => run(suite.tools, OWN_ENV, `'${suite.root}/bin/poly' pins audit`);
  suite.machine = (name) => {
    const home = join(suite.root, name.replace(/\W+/g, '-'));
    const env = {
      ...OWN_ENV,
      PATH: `${suite.root}/bin:${process.env.PATH}`,
      npm_config_cache: join(home, 'npm'),
      npm_config_registry: suite.registry,
      npm_config_update_notifier: 'false',
      npm_config_audit: 'false',
      XDG_CACHE_HOME: join(home, 'cache'),
      XDG_DATA_HOME: join(home, 'data'),
      XDG_STATE_HOME: join(home, 'state'),
      YARN_NPM_REGISTRY_SERVER: suite.registry,
      YARN_ENABLE_TELEMETRY: '0',
      YARN_ENABLE_IMMUTABLE_INSTALLS: 'false',
      ...(name.includes('classic') ? { YARN_REGISTRY: suite.registry, YARN_DISABLE_SELF_UPDATE_CHECK: 'true' } : {}),
    };
    const attempt = (cwd, command) => run(cwd, env, command);
    return {
      env,
      home,
      project: join(home, 'project'),
      attempt,
      sh: (cwd, command) => succeeded(attempt(cwd, command)),
    };
  };
  return suite;
}
