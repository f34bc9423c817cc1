import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { shell } from '../../../process/run.js';
import { CannotRun } from '../../cannot-run.js';
import { launch, outputTail } from '../../launch.js';
import { withProbes } from '../../probes/toolchain.js';
import { isPlainCall, notAPlainCall } from '../native.js';
import type { Conventions, Runner, Toolchain } from '../runner.js';
import { testsNamedIn } from './callers.js';
import { parseGoCommand } from './command.js';
import { installerFor } from './modules.js';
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
    return isPlainCall(test_command, parseGoCommand);
  },

  async locate(checkout) {
    const text = checkout.project.settings.test_command ?? 'go test ./...';
    const command = parseGoCommand(text);
    if (!command) throw notAPlainCall('go test');

    const ask = (words: string) =>
      launch(checkout, {
        argv: shell(`${command.go} ${words}`),
        timeoutSeconds: checkout.project.settings.test_timeout,
      });
    const found = await ask('env GOWORK GOVERSION GOOS GOARCH GOFLAGS CGO_ENABLED');
    if (found.exitCode !== 0) {
      throw new CannotRun(
        `go could not be started; install Go 1.20 or later\n${outputTail(found)}`,
      );
    }
    // go refuses to work in a module that the workspace around it does not list.
    const [workspace = '', ...settings] = found.stdout.split('\n');
    const members = workspace.endsWith('.work') && (await ask("list -m -f '{{.Dir}}'"));
    const isOutsider =
      members &&
      existsSync(join(checkout.cwd, 'go.mod')) &&
      members.exitCode === 0 &&
      !members.stdout.split('\n').includes(checkout.cwd);
    const go = isOutsider ? `export GOWORK=off; ${command.go}` : command.go;

    const tools: Toolchain = {
      command: isOutsider ? `GOWORK=off ${text}` : text,
      fingerprint: settings.join('\n'),
      installer: installerFor(go),
      run: (request, checkout) => runSuite({ ...command, go }, request, checkout),
    };
    return withProbes(tools, testsNamedIn);
  },
};
