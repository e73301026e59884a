// Measures the table in docs/audit.md: which tool fails on which tampering. The soak runs it.
import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { write } from '../../packages/poly-pins/test/fixtures.ts';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { withManagers } from './managers.ts';

const MS = 'node_modules/ms';
/** pnpm's files are hard links into its store, so each is first replaced by a copy of its own. */
const own = (file) => `cp ${file} copy && mv copy ${file}`;
const inLockfile = (script) => `perl -0pi -e '${script}' $LOCK`;
const ofMs = String.raw`((?:node_modules\/ms": \{|\n  ms\@2.1.3:)[^}]*?)`;
const address = (url) =>
  inLockfile(
    String.raw`s/${ofMs}"integrity"/$1"resolved": "${url}", "integrity"/; s/${ofMs}\{integrity/$1\{tarball: "${url}", integrity/`,
  );

const TAMPERS = {
  'a changed byte': `${own(`${MS}/index.js`)} && echo >> ${MS}/index.js`,
  'an added file': `touch ${MS}/extra.js`,
  'a missing file': `rm ${MS}/readme.md`,
  'a file made executable': `${own(`${MS}/index.js`)} && chmod +x ${MS}/index.js`,
  'a file replaced by a link': `cp ${MS}/index.js copy && ln -sf "$PWD/copy" ${MS}/index.js`,
  'a package in no lockfile': `mkdir node_modules/x && echo '{"name":"x","version":"1.0.0"}' > node_modules/x/package.json`,
  'a `.bin` entry that points elsewhere': 'ln -sf ../ms/index.js node_modules/.bin/semver',
  'no hash': inLockfile(String.raw`s/${ofMs}"integrity": "[^"]*"/$1"x": 0/; s/${ofMs}\{integrity: [^}]*/$1\{/`),
  'a `resolved` that names another package': address(String.raw`$ENV{REGISTRY}is-number\/-\/is-number-7.0.0.tgz`),
  'manifest and lockfile out of step': 'npm pkg set dependencies.ms=2.0.0',
};

const LINT =
  '--validate-https --validate-integrity --validate-package-names --allowed-hosts "$(node -p "new URL(process.env.REGISTRY).host")"';
const COLUMNS = [
  ['npm', 'poly pins audit'],
  ['pnpm', 'poly pins audit'],
  ['npm', 'npm ls --all'],
  ['npm', 'npm ci --ignore-scripts --prefer-offline'],
  ['pnpm', 'pnpm10 store status'],
  ['pnpm', 'pnpm10 install --frozen-lockfile --prefer-offline'],
  ['npm', `lockfile-lint --path package-lock.json ${LINT}`],
];
const MANAGERS = { npm: ['npm install', 'package-lock.json'], pnpm: ['pnpm10 install', 'pnpm-lock.yaml'] };

describe.runIf(process.env.POLY_SOAK)('beside other tools', () => {
  describeWith(['npm', 'bash', 'perl'], 'the table', () => {
    const suite = withManagers();

    it('is what they find', { timeout: 900_000 }, () => {
      const { home, sh, attempt } = suite.machine('peers');
      const variables = (manager) => `export LOCK=${MANAGERS[manager][1]} REGISTRY=${suite.registry}`;
      for (const [manager, [install]] of Object.entries(MANAGERS)) {
        write(home, `${manager}/package.json`, { name: 'shop', dependencies: { ms: '2.1.3', semver: '7.6.3' } });
        sh(`${home}/${manager}`, `${install} && cp -a . ../${manager}-untouched`);
      }
      const fails = (tamper) =>
        COLUMNS.map(([manager, command]) => {
          sh(
            home,
            `rm -rf ${manager} && cp -a ${manager}-untouched ${manager} && cd ${manager} && ${variables(manager)} && ${tamper}`,
          );
          return attempt(`${home}/${manager}`, `${variables(manager)}; ${command}`).status === 0 ? 'no' : 'yes';
        });
      expect(fails('true')).toEqual(COLUMNS.map(() => 'no'));
      const measured = Object.entries(TAMPERS).map(([name, tamper]) => [name, ...fails(tamper)].join(' | '));
      const rows = readFileSync('docs/audit.md', 'utf8').match(/^\|.*(\| (yes|no) +){2}\|$/gm) ?? [];
      expect(measured).toEqual(rows.map((row) => row.slice(1, -1).replace(/ +/g, ' ').trim()));
    });
  });
});
