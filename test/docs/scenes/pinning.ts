// The pages about pins, with the real npm and a registry on loopback.
import { execFileSync } from 'node:child_process';
import { expect } from 'vitest';
import { registryEnv } from '../../vendor-registry.ts';
import { quoted } from '../shell.ts';

const npmCache = () => execFileSync('npm', ['config', 'get', 'cache'], { encoding: 'utf8' }).trim();

async function withNpm(rows, more) {
  const env = await registryEnv(rows);
  const inherited = Object.keys(process.env).filter((name) => /^npm_config_/i.test(name));
  return { env: { ...Object.fromEntries(inherited.map((name) => [name, undefined])), ...env }, ...more };
}

const keysOf = (record) => [record, record.packages[0], record.packages[0].files[0]].map(Object.keys);

export const PINNING = {
  'docs/audit.md': {
    needs: ['npm', 'git', 'xargs'],
    setUp: () => withNpm([['ms@2.1.3'], ['ms@2.1.2']], { files: { 'package.json': '{ "name": "shop" }' } }),
    async play(page) {
      await page.sh('git init --initial-branch main && npm install ms@2.1.2 && git add package-lock.json');
      await page.sh('git -c user.name=Test -c user.email=test@example.invalid commit --message Start');
      await page.sh('npm install ms@2.1.3');
      page.write('pins/audit.json', page.example('json'));
      expect(await page.through('poly pins diff')).toMatch(/2\.1\.2.*2\.1\.3/);

      // With an empty cache, the page's second line has something to fetch.
      await page.through('npm ci');
      await page.sh('export npm_config_cache=$HOME/empty');
      await page.sh('poly pins audit', 2);
      await page.toEnd();
      await page.type(`
        npm config get registry
        npm install`);
    },
  },

  'docs/vendoring.md': {
    needs: ['npm'],
    setUp: () => withNpm([['ms@2.1.3']]),
    async play(page) {
      expect(await page.through('poly vendor verify')).toContain('CLEAN: 2 files in 1 engine');
      expect(keysOf(JSON.parse(page.read('vendor/ms/engine.json')))).toEqual(keysOf(JSON.parse(page.example('json'))));
      await page.type('poly vendor sync');
      // Poly's own tarballs are in the cache that installed it.
      await page.sh(`export npm_config_cache=${quoted(npmCache())}`);
    },
  },
};
