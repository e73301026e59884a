import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';
import { BaseSequencer, type TestSpecification } from 'vitest/node';

/** These start first, so that no core is left idle while one of them finishes. */
const LONGEST = [
  'build/nix',
  'random/search',
  'random/mangled',
  'random/configurations',
  'run/simulation',
  'run/crashes',
  'gate/model',
  'audit/installs',
];

class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const rank = ({ moduleId }: TestSpecification): number => {
      const place = LONGEST.findIndex((name) => moduleId.endsWith(`/${name}.test.ts`));
      return place < 0 ? LONGEST.length : place;
    };
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    include: ['packages/*/test/**/*.test.ts', 'tools/test/**/*.test.ts', 'test/**/*.test.ts'],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Many tests wait for a lease, a child or a database, and would leave a core idle.
    maxWorkers: availableParallelism() + 1,
    setupFiles: ['tools/test/quick-starts.ts'],
    sequence: { sequencer: LongestFirst },
  },
});
