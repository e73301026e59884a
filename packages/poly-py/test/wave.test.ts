import { it } from 'vitest';
import { describeWith } from '../../../tools/test/outside-programs.ts';
import { expectToPass } from './python.ts';

describeWith(['python3'], 'the wave engine in Python', () => {
  it('copes with depth, with errors and with side effects', () => expectToPass('test_wave'));
  it("keeps the protocol's laws, each of which catches a broken engine", () => expectToPass('test_laws'));
});
