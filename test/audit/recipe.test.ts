// The recipe "In CI" of docs/audit.md, with each other package manager's first line. The soak runs it.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { write } from '../../packages/poly-pins/test/fixtures.ts';
import { describeWith } from '../../tools/test/outside-programs.ts';
import { blocks } from '../docs/markdown.ts';
import { withManagers } from './managers.ts';

const [, FETCH, AUDIT] = blocks('docs/audit.md', 'sh')
  .find((block) => block.includes('--print-missing'))
  .replaceAll('npx --no ', '')
  .split('\n');

describe.runIf(process.env.POLY_SOAK)('the recipe for CI', () =>
  describeWith(['npm', 'bash', 'xargs'], 'with the real managers', () => {
    const suite = withManagers();

    it.each([
      ['pnpm', 'pnpm10', 'pnpm install --frozen-lockfile --ignore-scripts'],
      ['Yarn classic', 'yarn1', 'yarn install --frozen-lockfile --ignore-scripts'],
      ['Yarn Berry', 'yarn4', 'yarn install --immutable --mode=skip-build'],
    ])('ends CLEAN under %s', (name, program, firstLine) => {
      const { project, sh } = suite.machine(name);
      write(project, 'package.json', { name: 'shop', dependencies: { ms: '2.1.3' } });
      sh(project, `${program} install`);
      rmSync(join(project, 'node_modules'), { recursive: true, force: true });
      expect(sh(project, [firstLine.replace(/\w+/, program), FETCH, AUDIT].join(' && '))).toContain('CLEAN');
    });
  }),
);
