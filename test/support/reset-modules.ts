import { vi } from 'vitest';

// Test files share worker processes, so that packages such as Temporal's SDK load only once in each.
// cih's own modules still load afresh for each file, with that file's mocks.
vi.resetModules();
