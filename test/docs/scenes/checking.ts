// The pages about writing and checking a program.
import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { checkSource } from '@poly-lang/api';
import { buildSync } from 'esbuild';
import { expect } from 'vitest';
import { eventsOf, times } from '../../mine/logs.ts';
import { textOf } from '../manual.ts';
import { applyDiff } from '../markdown.ts';

const expectClean = async (program) => expect(await checkSource(program)).toMatchObject({ verdict: 'CLEAN' });

export const csvOf = (cases) =>
  `case,time,activity\n${eventsOf(cases)
    .map((event) => `${Object.values(event).join()}\n`)
    .join('')}`;

const framed = (message) => {
  const body = JSON.stringify({ jsonrpc: '2.0', ...message });
  return `Content-Length: ${body.length}\r\n\r\n${body}`;
};

export const CHECKING = {
  'README.md': {
    needs: ['npx'],
    // With the real npx.
    setUp: { files: { 'package.json': '{}' }, programs: { npx: null } },
    async play(page) {
      page.install();
      page.write('card.poly', page.example('poly'));
      expect(await page.type('poly check # exits 1')).toBe(page.example('text'));
      await page.type('poly check --html report.html # exits 1');
      expect(page.read('report.html')).toContain('holds-are-covered');
      page.copy('seeds/refund');
      expect(await page.through('poly check seeds/refund')).toContain('CLEAN');
    },
  },

  'docs/check.md': {
    async play(page) {
      page.copy('seeds');
      page.install();
      expect(await page.node(page.example('js'))).toBe('CLEAN 34\nPL3201');
    },
  },

  'docs/language.md': { play: (page) => expectClean(page.example('poly')) },
  'docs/configurations.md': { play: (page) => expectClean(page.example('poly')) },
  'docs/gate.md': { play: (page) => expectClean(page.example('poly')) },

  'docs/conveniences.md': {
    setUp: { files: { 'm.poly': 'module m const N = 8 machine M { state { n: 0..N = 0 } terminal n == 0 }' } },
    play: async (page) => expect(await page.type('poly check --set N=9')).toContain('with N=9'),
  },

  'docs/policies.md': {
    async play(page) {
      const [policy, monitor] = [page.example('poly', 1), page.example('poly', 2)];
      page.write('expenses.poly', page.example('poly'));
      page.write('expenses.policy.poly', policy);
      await page.sh('poly fmt --check');
      expect(await page.type('poly check')).toBe(page.example('text'));
      expect(await page.sh('poly export cedar')).toContain(page.example('cedar'));
      page.write('expenses.policy.poly', policy.replace('else deny', 'else escalate'));
      expect(await page.type('poly check # exits 1')).toContain(page.example('text', 1));

      const effect = (name, label) =>
        `action ${name}() effect do${name}() { kind "report.${name.toLowerCase()}" labels { ${label} } class reversible }
         on ${name} { flip' = !flip emit do${name}() }`;
      const effects = [
        effect('Read', 'read:private'),
        effect('Redact', 'write:store'),
        effect('Post', 'egress:public'),
      ];
      page.write('reports/a.poly', `module a service machine M { state { flip: bool = false } ${effects.join('\n')} }`);
      page.write('reports/a.policy.poly', `module a.rules policy privacy { scope "a" ${monitor} }`);
      expect(await page.sh('poly check reports')).toMatch(/holds +redact-first/);
    },
  },

  'docs/grade.md': {
    async play(page) {
      page.copy('seeds');
      expect(await page.through('poly grade')).toContain(page.example('text'));
      await page.toEnd();
      await page.sh('cd seeds/prorated-refund');
      expect(JSON.parse(await page.type('poly grade --json')).verdict).toBe('CLEAN');
    },
  },

  'docs/views.md': {
    async play(page) {
      page.copy('seeds/refund');
      expect(await page.through('poly graph')).toBe(page.example('mermaid'));
      await page.type(`
        poly check --sarif
        poly graph`);
    },
  },

  'docs/try.md': {
    async play(page) {
      const [program, session] = [page.example('poly'), page.example('text')];
      page.write('stock.poly', program);
      page.input['poly try'] = [...session.matchAll(/^> (.*\n)/gm)].map(([, line]) => line).join('');
      expect(await page.type('poly try')).toBe(session);
      await page.type(`
        poly check stock.poly --json > bug.json # exits 1
        poly try stock.poly --replay bug.json # exits 1`);
      page.write(
        'stock.poly',
        applyDiff(
          program,
          '-    require left > 0 else reject "out-of-stock"\n+    require left >= n else reject "out-of-stock"',
        ),
      );
      expect(await page.type('poly try stock.poly --replay bug.json')).toBe(page.example('text', 1));
      await page.type('poly check --json');
    },
  },

  'docs/fmt.md': {
    setUp: { files: { 'm.poly': 'module   m' }, input: { 'poly fmt -': 'module   n' } },
    async play(page) {
      await page.type('poly fmt');
      expect([page.read('m.poly'), await page.type('poly fmt -')]).toEqual(['module m\n', 'module n\n']);
    },
  },

  'docs/types.md': {
    async play(page) {
      page.copy('seeds/refund');
      await page.toEnd();
      expect(await page.type('poly types')).toBe(page.read('program.d.ts'));
    },
  },

  'docs/editor.md': {
    setUp: {
      files: { 'refund.poly': textOf('seeds/refund/refund.poly') },
      servers: ['--watch'],
      input: { 'poly lsp': framed({ id: 1, method: 'initialize', params: { capabilities: {} } }) },
    },
    async play(page) {
      await page.toEnd();
      expect(await page.type('npx --no poly lsp # exits 1')).toContain('"hoverProvider"');
    },
  },

  'docs/mine.md': {
    setUp: {
      files: { 'events.csv': csvOf([...times(70, ['Order', 'Approve', 'Pay']), ...times(30, ['Order', 'Decline'])]) },
    },
  },

  'docs/new.md': {
    // Stand-ins, ahead of any real ones on PATH. To pin one runs nothing.
    setUp: { programs: { ollama: 'exit 1', claude: 'exit 1' } },
    async play(page) {
      await page.toEnd();
      expect(readdirSync(page.path('.'))).toEqual(['desk', 'gym']);
      expect(await page.type('poly pins verify tools')).toContain('drafter');
    },
  },

  'docs/wave.md': {
    async play(page) {
      page.copy('packages/poly-wave/scenarios');
      const stdin = { contents: page.example('ts'), loader: 'ts', resolveDir: resolve('.') };
      const [{ text }] = buildSync({ stdin, bundle: true, format: 'esm', write: false }).outputFiles;
      expect(await page.node(text)).toBe('3\n8');
    },
  },
};
