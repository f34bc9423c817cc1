import { readFileSync } from 'node:fs';
import { afterAll, expect, vi } from 'vitest';

// Test files share worker processes and the modules loaded there, so each module loads once in each.
// This runs before each file, so that no earlier file's stubs remain.
vi.restoreAllMocks();
vi.unstubAllEnvs();
vi.useRealTimers();

// A mock reaches only the modules that load after it, and those must not outlast its file.
if (/\bvi\.(mock|doMock)\(/.test(readFileSync(expect.getState().testPath, 'utf8'))) {
  vi.resetModules();
  afterAll(() => void vi.resetModules());
}

// Each fresh copy of a module adds its `exit` listener again.
process.setMaxListeners(0);
