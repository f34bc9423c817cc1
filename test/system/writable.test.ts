import { expect, test, vi } from 'vitest';
import { stateHome } from '../../system/paths.js';
import { assertStateDirWritable } from '../../system/writable.js';

// As Node does for a user with no HOME and no entry in the password database.
vi.mock('node:os', () => ({
  homedir() {
    throw new Error('uv_os_homedir returned ENOENT');
  },
}));

test('a user with no home is told how to name a state folder', () => {
  expect(() => assertStateDirWritable(stateHome({}))).toThrow(/no home folder.*--state-dir/);
});
