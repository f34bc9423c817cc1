import { shell } from '../../../process/run.js';
import { CannotRun } from '../../cannot-run.js';
import { launch, outputTail } from '../../launch.js';
import { JUNIT_FOLDER_VARIABLE } from '../junit/reports.js';
import type { Conventions, Runner } from '../runner.js';
import { parseGoCommand } from './command.js';
import { runSuite } from './suite.js';

const conventions: Conventions = {
  tests: ['**/*_test.go'],
  testFolders: ['testdata'],
  // go.mod is not one: a change may need a new module, and its tests cannot build without it.
  settings: [],
  code: ['**/*.go'],
  framework: /"testing"|\btesting\.Testing\b|"-?test\.[a-z]+|"\.test"/,
  assertion: /\b\w+\.(Errorf?|Fatalf?|Fail|FailNow)\(.+|\b(assert|require)\.\w+\(|\/\/ Output:/,
  isolatesFiles: false,
};

export const go: Runner = {
  name: 'go',
  language: 'Go',
  conventions,

  async detects({ files, settings: { test_command } }) {
    if (test_command === null) return files.includes('go.mod');
    return !test_command.includes(JUNIT_FOLDER_VARIABLE) && parseGoCommand(test_command) !== null;
  },

  async locate(checkout) {
    const text = checkout.project.settings.test_command ?? 'go test ./...';
    const command = parseGoCommand(text);
    if (!command) {
      throw new CannotRun(
        'test_command must end in a plain call of "go test"; or have it write JUnit XML and set tdd_adapter to junit',
      );
    }

    const found = await launch(checkout, {
      argv: shell(`${command.go} env GOVERSION GOOS GOARCH GOFLAGS CGO_ENABLED`),
      timeoutSeconds: checkout.project.settings.test_timeout,
    });
    if (found.exitCode !== 0) {
      throw new CannotRun(
        `go could not be started; install Go 1.20 or later\n${outputTail(found)}`,
      );
    }
    return {
      command: text,
      fingerprint: found.stdout,
      run: (request, checkout) => runSuite(command, request, checkout),
    };
  },
};
