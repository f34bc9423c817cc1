import { defineConfig } from 'vitest/config';
import { HeavyFirst } from './test/support/sequencer.js';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/fixtures/**'],
    globalSetup: 'test/support/global-set-up.ts',
    // Tests start real servers and suites, so the limits are only there to end a hang.
    testTimeout: 400_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 150_000 } },
    // Many tests mostly wait, so this many keep two cores busy.
    maxWorkers: 4,
    sequence: { sequencer: HeavyFirst },
  },
});
