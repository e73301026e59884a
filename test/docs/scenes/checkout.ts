// What takes too long for every run: commands for a checkout, a release's tarball, and Spin.
import { expect } from 'vitest';
import { cloneInto } from '../../../tools/test/build/workshop.ts';
import { PUBLISHED } from '../../installed.ts';

export const CHECKOUT = {
  'docs/architecture.md': {
    isLong: true,
    needs: ['npm', 'git', 'micromamba', 'python3'],
    setUp: { env: { npm_config_prefer_offline: 'true' }, programs: { npx: null, poly: null } },
    async play(page) {
      await cloneInto(page.path('.'));
      // Each of these leaves a clean checkout as it is: the versions are those that are pinned.
      await page.type(`
        npm ci --ignore-scripts && npm run build
        npm run format
        npm run lint:python -- --write
        node tools/run.js diagnostics
        node tools/run.js pin sam-pattern@1.5.10
        node tools/run.js pin quickjs-emscripten-core@0.32.0 @jitl/quickjs-wasmfile-release-sync@0.32.0
        node tools/run.js pin tar@7.5.24
        node tools/run.js pin stdlib
        node -e 0
        npm test -- packages/poly-py`);
      await page.sh('git diff --exit-code');

      // Whether a goal is met is the benchmark's to say, on a quiet machine.
      await page.sh('npm() { command npm "$@" || test $? = 1; }');
      expect(await page.type('npm run bench -- start-up')).toMatch(/\d×/);
      expect(await page.type('npm run bench -- wave-chain wave-diamonds wave-fan-in')).toMatch(/(\d×.*){3}/s);
    },
  },

  'docs/release.md': {
    isLong: true,
    needs: ['npm', 'npx', 'tar', 'diff'],
    setUp: { files: { 'package.json': '{}' }, words: { 'path/to/': './' }, programs: { npx: null, poly: null } },
    // The Nix suite holds that the release's tarball has the same code.
    async play(page) {
      for (const path of PUBLISHED) page.copy(path, `package/${path}`);
      await page.sh(
        `tar -czf poly-lang-poly-${JSON.parse(page.read('package/package.json')).version}.tgz package && rm -r package`,
      );
      await page.toEnd();
      await page.type('export PATH="$PWD/node_modules/.bin:$PATH"');
      expect(await page.sh('command -v poly')).toBe(page.path('node_modules/.bin/poly'));
    },
  },

  'bench/README.md': {
    isLong: true,
    needs: ['spin', 'gcc'],
    async play(page) {
      page.copy('bench', '.');
      expect(await page.toEnd()).toMatch(/1745408 states, stored/);
    },
  },
};
