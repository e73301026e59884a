import { execFileSync } from 'node:child_process';
import { appendFileSync, chmodSync, cpSync, existsSync, lstatSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { audit } from '@poly-lang/audit';
import { beforeAll, describe, expect, it, vi } from 'vitest';
import { editJson, pack, read, scratch, write } from '../../packages/poly-pins/test/fixtures.ts';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { withManagers } from './managers.ts';

const PATCH = `diff --git a/index.js b/index.js
--- a/index.js
+++ b/index.js
@@ -8,5 +8,6 @@
 'use strict';
 
 const isNumber = require('is-number');
+// patched
 
 module.exports = function isOdd(value) {
`;

const BUNDLER = pack(
  'bundler@1.0.0',
  { bin: { bundler: 'cli.js' }, bundleDependencies: ['ms'], dependencies: { ms: '2.1.2' } },
  {
    'cli.js': '#!/usr/bin/env node\r\nconsole.log(1);\r\n',
    '.gitignore': 'out\n',
    'node_modules/ms/package.json': '{ "name": "ms", "version": "2.1.2" }',
    'node_modules/ms/index.js': '',
  },
  [{ path: 'package/alias.js', type: 'SymbolicLink', linkpath: 'index.js' }],
);

const PNPM = {
  lockfile: 'pnpm-lock.yaml',
  manifest: { pnpm: { patchedDependencies: { 'is-odd@3.0.1': 'patches/is-odd.patch' } } },
  files: {
    'pnpm-workspace.yaml': 'packages: [packages/*]\npatchedDependencies:\n  is-odd@3.0.1: patches/is-odd.patch\n',
  },
};
const berry = (linker) => ({
  install: 'yarn4 install --mode=skip-build',
  lockfile: 'yarn.lock',
  manifest: { resolutions: { 'is-odd': 'patch:is-odd@npm%3A3.0.1#./patches/is-odd.patch' } },
  files: { 'yarn.lock': '', '.yarnrc.yml': `nodeLinker: ${linker}\nenableGlobalCache: false\n` },
});

const MANAGERS = {
  npm: {
    install: 'npm install --ignore-scripts',
    production: 'npm ci --omit=dev --ignore-scripts',
    lockfile: 'package-lock.json',
  },
  'pnpm 8': { ...PNPM, install: 'pnpm8 install --ignore-scripts' },
  'pnpm 10': {
    ...PNPM,
    install: 'pnpm10 install --ignore-scripts',
    production: 'pnpm10 install --prod --ignore-scripts',
  },
  'pnpm 12': { ...PNPM, manifest: {}, install: 'pnpm12 install --ignore-scripts' },
  'Yarn classic': {
    install: 'yarn1 install --ignore-scripts',
    production: 'yarn1 install --production --ignore-scripts',
    lockfile: 'yarn.lock',
  },
  'Yarn Berry': { ...berry('node-modules'), production: 'yarn4 workspaces focus --all --production' },
};

function makeProject(project, { manifest, files, install }) {
  const workspace = /^(pnpm|yarn4)/.test(install) ? 'workspace:*' : '*';
  const all = {
    'package.json': {
      name: 'shop',
      private: true,
      workspaces: ['packages/*'],
      dependencies: {
        bundler: 'file:bundler.tgz',
        debug: '4.3.4',
        folder: 'file:folder',
        'is-odd': '3.0.1',
        'old-ms': 'npm:ms@2.0.0',
        semver: '7.6.3',
      },
      devDependencies: { '@types/ms': '0.7.34' },
      optionalDependencies: { fsevents: '2.3.3' },
      ...manifest,
    },
    'packages/app/package.json': { name: 'app', version: '1.0.0', dependencies: { lib: workspace, semver: '6.3.1' } },
    'packages/lib/package.json': { name: 'lib', version: '1.0.0' },
    'folder/package.json': { name: 'folder', version: '1.0.0' },
    'bundler.tgz': BUNDLER,
    'patches/is-odd.patch': PATCH,
    ...files,
  };
  for (const [path, content] of Object.entries(all)) write(project, path, content);
}

const FETCH = 'poly pins audit --print-missing | xargs -r npm cache add';

const replace = (root, path, from, to) => {
  const text = read(root, path);
  rmSync(join(root, path));
  write(root, path, text.replaceAll(from, to), 0o755);
};

/** Each gives the findings that it must cause, as code and path. `at` gives the real path of a file of a package. */
const TAMPERS = {
  'a changed byte': (root, at) => {
    write(root, at('debug/src/node.js'), read(root, at('debug/src/node.js')).replace('tty', 'ttz'));
    return [`file-changed ${at('debug/src/node.js')}`];
  },
  'a changed file of an alias, a patched and a bundled package': (root, at) => {
    const paths = ['old-ms/index.js', 'is-odd/index.js', 'bundler/node_modules/ms/index.js']
      .map(at)
      .filter((path) => existsSync(join(root, path)));
    for (const path of paths) appendFileSync(join(root, path), ';');
    return paths.map((path) => `file-changed ${path}`);
  },
  'an added file': (root, at) => {
    write(root, at('debug/src/extra.js'), '');
    return [`file-added ${at('debug/src/extra.js')}`];
  },
  'a missing file': (root, at) => {
    rmSync(join(root, at('debug/LICENSE')));
    return [`file-missing ${at('debug/LICENSE')}`];
  },
  'a file made executable': (root, at) => {
    chmodSync(join(root, at('debug/README.md')), 0o755);
    return [`file-executable ${at('debug/README.md')}`];
  },
  'a file replaced by a link to the same bytes': (root, at) => {
    const copy = write(scratch(), 'index.js', read(root, at('debug/src/index.js')));
    rmSync(join(root, at('debug/src/index.js')));
    symlinkSync(copy, join(root, at('debug/src/index.js')));
    return [`file-link ${at('debug/src/index.js')}`];
  },
  'a package replaced by a link to a copy': (root, at) => {
    cpSync(join(root, at('old-ms/')), join(root, 'copy'), { recursive: true });
    rmSync(join(root, 'node_modules/old-ms'), { recursive: true });
    symlinkSync('../copy', join(root, 'node_modules/old-ms'));
    return ['file-link node_modules/old-ms'];
  },
  'a missing package': (root) => {
    rmSync(join(root, 'node_modules/@types/ms'), { recursive: true });
    return ['package-missing node_modules/@types/ms'];
  },
  'a package that no lockfile names, at the top and nested': (root, at) => {
    const folders = ['node_modules/intruder', at('debug/node_modules/intruder')];
    for (const folder of folders) write(root, `${folder}/package.json`, { name: 'intruder', version: '1.0.0' });
    return folders.map((folder) => `package-unlisted ${folder}`);
  },
  'a command that points elsewhere': (root) => {
    const path = 'node_modules/.bin/semver';
    if (lstatSync(join(root, path)).isFile()) replace(root, path, 'bin/semver.js', 'index.js');
    else {
      rmSync(join(root, path));
      symlinkSync('../semver/index.js', join(root, path));
    }
    return [`bin-target ${path}`];
  },
  'a planted command': (root) => {
    write(root, 'node_modules/.bin/node', '#!/bin/sh\n', 0o755);
    return ['bin-target node_modules/.bin/node'];
  },
  'a dependency added to the manifest alone': (root) => {
    editJson(root, 'packages/lib/package.json', (manifest) =>
      Object.assign(manifest, { dependencies: { 'left-pad': '1.3.0' } }),
    );
    return ['lock-out-of-step packages/lib/package.json'];
  },
  'a changed tarball': (root, _, manager) => {
    appendFileSync(join(root, 'bundler.tgz'), '\0');
    // Yarn Berry's hash is of the zip that it made.
    return manager.install.startsWith('yarn4') ? [] : [`archive-mismatch ${manager.lockfile}`];
  },
  'a hash swapped for that of another package': (root, _, { lockfile }) => {
    const text = read(root, lockfile);
    const hashAfter = (name) =>
      /(sha512-|10c0\/)[\w+/=]+/.exec(
        text.slice(text.search(new RegExp(`^ *["'/]?(node_modules/)?${name}(@.*:|": \\{)$`, 'm'))),
      )[0];
    write(root, lockfile, text.replace(hashAfter('debug'), hashAfter('is-number')));
    return expect.arrayContaining([expect.stringMatching(new RegExp(`^archive-(identity|mismatch) ${lockfile}$`))]);
  },
};

describeWith(['npm', 'git', 'bash', 'xargs'], 'real installs', () => {
  const suite = withManagers();
  const commandReport = (machine) => JSON.parse(machine.attempt(machine.project, 'poly pins audit --json').stdout);
  /** The same audit, without the start of a process. */
  const reportOf = async ({ env }, root) => {
    for (const name of Object.keys({ ...process.env, ...env })) vi.stubEnv(name, env[name]);
    return audit(root).finally(() => vi.unstubAllEnvs());
  };
  const named = ({ findings }) => findings.map(({ code, path }) => `${code} ${path}`).sort();
  const copyOf = ({ project }) => {
    const root = scratch();
    // Several times quicker than `cpSync`.
    execFileSync('cp', ['-a', `${project}/.`, root]);
    return root;
  };

  it('the package managers themselves are as pinned', () => {
    expect(suite.auditTools()).toMatchObject({ status: 0 });
  });

  describe.each(Object.entries(MANAGERS))('%s', (name, manager) => {
    const machine = {};
    beforeAll(() => {
      Object.assign(machine, suite.machine(name));
      makeProject(machine.project, manager);
      machine.sh(machine.project, manager.install);
      machine.cold = commandReport(machine);
      machine.sh(machine.project, FETCH);
    });

    it('is CLEAN from a cold cache, by the recipe, and the audit changes nothing', () => {
      expect(machine.cold.verdict).toBe(name.startsWith('pnpm') ? 'INCONCLUSIVE' : 'CLEAN');
      const state = () => machine.sh(machine.project, 'find . -printf "%p %s %m %T@\\n" | sort');
      const before = state();
      const report = commandReport(machine);
      expect(report).toMatchObject({ verdict: 'CLEAN', findings: [], missing: [] });
      expect(report.compared.packages).toBeGreaterThanOrEqual(9);
      expect(report.notVerified).not.toEqual([]);
      expect(state()).toBe(before);
    });

    it.each(Object.entries(TAMPERS))('finds %s', async (_, tamper) => {
      const root = copyOf(machine);
      const at = (path) => {
        const [, top, rest] = /^([^/]+)\/(.*)$/.exec(path);
        return relative(root, join(realpathSync(join(root, 'node_modules', top)), rest));
      };
      const expected = tamper(root, at, manager);
      expect(named(await reportOf(machine, root))).toEqual(Array.isArray(expected) ? expected.sort() : expected);
    });

    it('never finds a lockfile CLEAN that is cut short, and reads a BOM and CRLF', { timeout: 900_000 }, async () => {
      const root = copyOf(machine);
      const text = read(root, manager.lockfile);
      const stride = process.env.POLY_SOAK ? 1 : 97;
      for (let end = text.trimEnd().length - 1; end >= 0; end -= stride) {
        // A file that has lost only whole lines which pin nothing is a sound lockfile.
        if (
          /^\s*(^ *(dev|optional|hasBin|engines|bundledDependencies): ?.*\s*|^ +- .*\s*)*$/m.exec(
            text.slice(end),
          )?.[0] === text.slice(end)
        )
          continue;
        write(root, manager.lockfile, text.slice(0, end));
        expect([end, (await audit(root, { lockOnly: true })).verdict]).not.toEqual([end, 'CLEAN']);
      }
      write(root, manager.lockfile, `\uFEFF${text.replaceAll('\n', '\r\n')}`);
      expect((await reportOf(machine, root)).verdict).toBe('CLEAN');
    });

    it('gives `sbom` its scopes, and `diff` reads it from a pipe', () => {
      const { components } = JSON.parse(machine.sh(machine.project, 'poly pins sbom'));
      const scopes = Object.fromEntries(components.map(({ purl, scope }) => [purl, scope]));
      expect(scopes).toMatchObject({
        'pkg:npm/ms@2.0.0': 'required',
        'pkg:npm/%40types/ms@0.7.34': 'excluded',
        'pkg:npm/fsevents@2.3.3': 'optional',
      });
      expect(machine.sh(machine.project, `poly pins diff <(cat ${manager.lockfile}) .`)).toContain(
        '0 added, 0 removed, 0 moved',
      );
    });

    it('is CLEAN after the manager has removed a dependency, and not with a package planted in a store', async () => {
      const root = copyOf(machine);
      editJson(root, 'package.json', ({ dependencies }) => delete dependencies.debug);
      machine.sh(root, manager.install);
      expect(named(await reportOf(machine, root))).toEqual([]);
      write(root, 'node_modules/.pnpm/x@1.0.0/node_modules/x/index.js', '');
      expect((await reportOf(machine, root)).verdict).toBe('FINDINGS');
    });

    if (manager.production) {
      it('is CLEAN without the development dependencies', async () => {
        const root = copyOf(machine);
        machine.sh(root, `find . -name node_modules -prune -exec rm -r {} + && ${manager.production}`);
        expect(existsSync(join(root, 'node_modules/@types/ms'))).toBe(false);
        expect(await reportOf(machine, root)).toMatchObject({
          findings: [],
          notes: [expect.stringContaining('development')],
        });
      });
    }
  });

  it("checks the zips that Yarn's Plug'n'Play loads, and where its table leads", async () => {
    const machine = suite.machine('Plug and Play');
    makeProject(machine.project, berry('pnp'));
    machine.sh(machine.project, berry('pnp').install);
    expect(await reportOf(machine, machine.project)).toMatchObject({ verdict: 'CLEAN', findings: [] });
    const [changed, redirected] = [copyOf(machine), copyOf(machine)];
    machine.sh(changed, 'printf x >> $(ls .yarn/cache/debug-*.zip)');
    expect(named(await reportOf(machine, changed))).toEqual(['archive-mismatch yarn.lock']);
    replace(redirected, '.pnp.cjs', /\.yarn\/cache\/is-number-[^"]*/g, '../elsewhere/');
    expect(named(await reportOf(machine, redirected))).toEqual(['package-replaced .pnp.cjs']);
  });

  it("holds an install script's output and a repository's files open until an exception names their hashes", async () => {
    const { home, project, sh, ...machine } = suite.machine('scripts');
    write(home, 'repository/package.json', { name: 'fork', version: '1.0.0' });
    sh(
      join(home, 'repository'),
      'git init -q -b main && git add . && git -c user.name=a -c user.email=a@example.com commit -qm one',
    );
    write(project, 'package.json', { dependencies: { esbuild: '0.21.5', fork: `git+file://${home}/repository#main` } });
    sh(project, 'npm install --ignore-scripts && cd node_modules/esbuild && node install.js');
    const report = await reportOf(machine, project);
    expect(report).toMatchObject({
      verdict: 'INCONCLUSIVE',
      installScripts: [{ package: 'esbuild', scripts: ['postinstall: node install.js'] }],
    });
    expect(named(report)).toEqual([
      'package-unhashed node_modules/fork',
      'script-output node_modules/esbuild/bin/esbuild',
    ]);
    const exceptions = report.findings.map(({ code, hash }) => ({
      code,
      hash,
      reason: 'Reviewed.',
      expires: '9999-12-31',
    }));
    write(project, 'pins/audit.json', { format: 1, exceptions });
    expect((await reportOf(machine, project)).verdict).toBe('CLEAN');
    write(project, 'node_modules/fork/index.js', '');
    sh(project, 'rm node_modules/esbuild/bin/esbuild && echo > node_modules/esbuild/bin/esbuild');
    expect(named(await reportOf(machine, project))).toEqual(named(report));
  });
});
