import { type Static, Type } from '@sinclair/typebox';
import { OneOf, OptionalCount, OptionalText, OrNull, Seconds, TextList } from './parts.js';

export const RunnerName = OneOf([
  'pytest',
  'unittest',
  'vitest',
  'jest',
  'mocha',
  'ava',
  'node',
  'go',
  'cargo',
  'junit',
]);
export type RunnerName = Static<typeof RunnerName>;

/** How the target's tests are set up and run: the keys that `run`, `verify` and `doctor` share. */
export const SuiteSettings = Type.Object({
  tdd_adapter: OrNull(RunnerName, {
    default: null,
    description: 'the runner of the only suite; suites are detected if not given',
  }),
  test_command: OptionalText('the command of the only suite; suites are detected if not given'),
  suites: Type.Optional(
    TextList('a suite to run, as FOLDER, FOLDER=RUNNER or FOLDER=COMMAND; all if none is given'),
  ),
  skip_suites: Type.Optional(TextList('a suite to leave out, as FOLDER or FOLDER=RUNNER')),
  setup_command: OptionalText('run in each fresh checkout before its tests'),
  check_command: OptionalText('lint and type checks, which must not newly fail'),
  bench_command: OptionalText(
    'the benchmark for perf proofs; its last line is {"score": n}, lower is better',
  ),
  copy_files: TextList('an ignored file or folder of the target that tests need, such as .env'),
  forbidden_paths: TextList(
    'a .gitignore pattern of paths that no change may touch; "!" lifts one',
  ),
  test_timeout: Seconds(1800, 'seconds that one run of the suite may take'),
  max_parallel_suites: OptionalCount(1, 'test suites at once; one for each core if not given'),
  sandbox: OneOf(['auto', 'require', 'off'], {
    default: 'auto',
    description: 'whether agents and tests are confined',
  }),
});
export type SuiteSettings = Static<typeof SuiteSettings>;
