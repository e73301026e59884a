import { it } from 'vitest';
import { describeWith } from '../../../tools/test/outside-programs.ts';
import { expectExampleToWork, expectToPass } from './python.ts';

describeWith(['python3'], 'the wave engine in Python', () => {
  it("runs the manual's example", () => expectExampleToWork(1));
  it('copes with depth, with errors and with side effects', () => expectToPass('test_wave'));
  it("keeps the protocol's laws, each of which catches a broken engine", () => expectToPass('test_laws'));
});
