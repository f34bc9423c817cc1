import { vi } from 'vitest';

// Test files share worker processes, so that packages such as Temporal's SDK load only once in each.
// This runs before each file: cih's own modules load afresh, and no earlier file's stubs remain.
vi.resetModules();
vi.restoreAllMocks();
vi.unstubAllEnvs();
vi.useRealTimers();

// Each fresh copy of a module adds its `exit` listener again.
process.setMaxListeners(0);
