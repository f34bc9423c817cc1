import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { readIfPresent } from '../../../../system/files.js';
import { foldersUpFrom } from '../../../../system/paths.js';
import type { Environment } from '../../../process/environment.js';
import { CannotRun } from '../../cannot-run.js';
import { launch } from '../../launch.js';
import { withProbes } from '../../probes/toolchain.js';
import { JUNIT_FOLDER_VARIABLE } from '../junit/reports.js';
import type { Conventions, PackageView, Runner, TestCheckout, Toolchain } from '../runner.js';
import { testsNamedIn } from './ids.js';
import { findCall, type JsTool, manifestFrom, withoutOverriddenFlags } from './script.js';
import { type JsInvocation, runSuite } from './suite.js';

/** Adds cih's flags to the package's own way of calling the tool. */
type Invoke = (call: string, env: Environment) => JsInvocation;

const CODE = '{js,jsx,ts,tsx,mjs,cjs,mts,cts}';

const conventions: Conventions = {
  tests: [
    `**/*.{test,spec,test-d}.${CODE}`,
    `**/{jest,vitest}{.,-}setup*.${CODE}`,
    `**/setupTests.${CODE}`,
    '**/*.snap',
  ],
  testFolders: ['__tests__', '__mocks__', '__snapshots__', '__fixtures__'],
  settings: [
    '**/package.json',
    '**/{vite,vitest,jest,babel}{,.*}.config.*',
    '**/vitest.{workspace,projects}.*',
    '**/{.babelrc,.babelrc.*,.swcrc,tsconfig.json,tsconfig.*.json}',
  ],
  code: [`**/*.${CODE}`, '**/*.{vue,svelte}'],
  framework:
    /\bVITEST|JEST_WORKER_ID|__vitest|CIH_JOURNAL|['"](vitest|@jest\/[\w-]+)['"]|\b(NODE_ENV|MODE)\b.*['"]test['"]|\b(typeof |globalThis\.|global\.)(jest|expect|vi)\b|\bexpect\.extend\b/,
  assertion: /\b(expect|assert)\s*[(.]/,
  isolatesFiles: true,
};

async function detects(tool: JsTool, { files, read, settings }: PackageView): Promise<boolean> {
  const manifest = manifestFrom(await read('package.json'));
  if (settings.test_command?.includes(JUNIT_FOLDER_VARIABLE)) return false;
  if (findCall(tool, manifest, settings)) return true;

  const other = tool === 'jest' ? 'vitest' : 'jest';
  if (settings.test_command !== null || findCall(other, manifest, settings)) return false;
  return (
    tool in { ...manifest.dependencies, ...manifest.devDependencies } ||
    files.some((file) => file.startsWith(`${tool}.config.`))
  );
}

async function locate(tool: JsTool, invoke: Invoke, checkout: TestCheckout): Promise<Toolchain> {
  const { settings } = checkout.project;
  const manifest = manifestFrom(await readIfPresent(join(checkout.cwd, 'package.json')));
  const found = findCall(tool, manifest, settings);
  if (!found && settings.test_command !== null) {
    throw new CannotRun(
      `test_command does not call ${tool}, itself or through a package script; name ${tool} in it, or have it write JUnit XML and set tdd_adapter to junit`,
    );
  }

  // Where Node looks for the package's packages, nearest first.
  const folders = foldersUpFrom(checkout.cwd, checkout.root).map((at) => join(at, 'node_modules'));
  const home = folders.map((folder) => join(folder, tool)).find((path) => existsSync(path));
  if (!home) {
    throw new CannotRun(
      `${tool} is not in node_modules; install the project's packages in ${checkout.project.target.root}, or give a setup_command such as "npm ci"`,
    );
  }

  const { before, step } = found ?? { before: '', step: tool };
  const call = before + withoutOverriddenFlags(step, tool);
  const bins = folders.map((folder) => join(folder, '.bin'));
  const env = { PATH: [...bins, process.env.PATH].join(delimiter) };
  // With CI set, a missing snapshot is a failure rather than something to write.
  const invocation = invoke(call, { ...env, CI: 'true' });

  const { version } = manifestFrom(await readIfPresent(join(home, 'package.json')));
  const node = await launch(checkout, { argv: ['node', '--version'], env, timeoutSeconds: 60 });
  const bare = call.replace(new RegExp(`^((?:\\w+=\\S* )*)(?=${tool}\\b|cross-env )`), '$1npx ');
  return {
    command: settings.test_command ?? (call.endsWith('vitest') ? `${bare} run` : bare),
    fingerprint: `${tool} ${version} on node ${node.stdout.trim()}`,
    env,
    run: (request, checkout) => runSuite(invocation, request, checkout, new Map()),
  };
}

export function jsRunner(tool: JsTool, invoke: Invoke): Runner {
  return {
    name: tool,
    language: 'JavaScript',
    conventions,
    detects: (view) => detects(tool, view),
    locate: async (checkout) => withProbes(await locate(tool, invoke, checkout), testsNamedIn),
  };
}
