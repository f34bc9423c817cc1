import type { Environment } from '../../../process/environment.js';
import { CannotRun } from '../../cannot-run.js';
import { launch } from '../../launch.js';
import { withProbes } from '../../probes/toolchain.js';
import type { Conventions, Runner, TestCheckout, Toolchain } from '../runner.js';
import { planBuilds } from './builds/plan.js';
import { runBuilds } from './builds/run.js';
import { type Call, findCall, type JsTool, joined, type ScriptCall, splitCall } from './call.js';
import { nodeInstaller } from './dependencies/install.js';
import { detects } from './detect.js';
import { testsNamedIn } from './ids.js';
import { installedFrom, manifestIn, pathFrom } from './installed.js';
import { type Manifest, stepsOf } from './script.js';
import { type JsInvocation, runSuite } from './suite.js';

/** Adds cih's flags to the package's own way of calling the tool. */
type Invoke = (
  call: Call,
  tool: { env: Environment; home: string; major: number },
) => Omit<JsInvocation, 'env'>;

const CODE = '{js,jsx,ts,tsx,mjs,cjs,mts,cts}';

const conventions: Omit<Conventions, 'isolatesFiles'> = {
  tests: [`**/*.{test,spec,test-d}.${CODE}`, '**/*.{snap,snapshot}'],
  testFolders: ['__tests__', '__mocks__', '__snapshots__', '__fixtures__'],
  settings: [
    '**/package.json',
    '**/{vite,vitest,jest,ava,nyc,babel}{,.*}.config.*',
    '**/{.mocharc.*,mocha.opts,.nycrc,.nycrc.*}',
    '**/vitest.{workspace,projects}.*',
    '**/{.babelrc,.babelrc.*,.swcrc,tsconfig.json,tsconfig.*.json}',
  ],
  code: [`**/*.${CODE}`, '**/*.{vue,svelte}'],
  framework:
    /\bVITEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|__vitest|CIH_JOURNAL|['"](vitest|mocha|ava|node:test|@jest\/[\w-]+)['"]|\b(NODE_ENV|MODE)\b.*['"]test['"]|\b(typeof |globalThis\.|global\.)(jest|expect|vi)\b|\bexpect\.extend\b/,
  assertion:
    /\b(expect|assert)\s*[(.]|\.should\b|\bt\.(is|not|true|false|like|regex|throws|snapshot|deepEqual)/,
};

/** For a package whose scripts do not name the tool. node:test's files may be run as programs. */
function defaultCall(tool: JsTool, { scripts }: Manifest): ScriptCall {
  const steps = stepsOf('npm test', scripts);
  const at = steps.findIndex(({ text }) => /\b(node|tsx) .*(test|spec)/.test(text));
  const asProgram = steps[at]?.text.replace(/\b(node|tsx) /, '$&--test ');
  const step = tool === 'node' ? (asProgram ?? 'node --test') : tool;
  return {
    before: '',
    step,
    earlier: steps.slice(0, Math.max(at, 0)),
    kept: [],
    others: [],
    isFirst: true,
  };
}

/** As people and agents can type it, with no node_modules on PATH. */
function typed(call: Call): string {
  const command = joined(call).replace(
    /^((?:\w+=(?:"[^"]*"|'[^']*'|\S)* )*)(?=(?:vitest|jest|(?:ts-|_)?mocha|ava|tsx|nyc|cross-env)\b)/,
    '$1npx ',
  );
  return command.endsWith('vitest') ? `${command} run` : command;
}

async function locate(tool: JsTool, invoke: Invoke, checkout: TestCheckout): Promise<Toolchain> {
  const { settings, target } = checkout.project;
  const manifest = await manifestIn(checkout.cwd);
  const found = findCall(tool, manifest, settings);
  if (!found && settings.test_command !== null) {
    const name = tool === 'node' ? 'node --test' : tool;
    throw new CannotRun(
      `test_command does not call ${name}, itself or through a package script; name ${name} in it, or have it write JUnit XML and set tdd_adapter to junit`,
    );
  }

  const home = tool === 'node' ? '' : installedFrom(checkout.cwd, tool, checkout);
  if (home === undefined) {
    throw new CannotRun(
      `${tool} is not in node_modules; install the project's packages in ${target.root}, or give a setup_command such as "npm ci"`,
    );
  }

  const env = { PATH: pathFrom(checkout.cwd, checkout) };
  const asked = await launch(checkout, { argv: ['node', '--version'], env, timeoutSeconds: 60 });
  const node = asked.stdout.trim();
  const { version = node.slice(1) } = home ? await manifestIn(home) : {};

  const script = found ?? defaultCall(tool, manifest);
  const own = splitCall(script.step, tool);
  const call = { ...own, head: script.before + own.head };
  // With CI set, a missing snapshot is a failure rather than something to write.
  const inTests = { ...env, CI: 'true' };
  const major = Number.parseInt(version, 10);
  const invocation = { ...invoke(call, { env: inTests, home, major }), env: inTests };

  const { builds } = await planBuilds(script, checkout);
  return {
    command:
      settings.test_command ??
      [...builds.map((build) => build.typed), script.before + typed(own)].join(' && '),
    fingerprint: `${tool} ${version} on node ${node}`,
    env,
    notRun: script.others,
    installer: nodeInstaller(checkout, tool === 'node' ? null : tool, node),
    async run(request, checkout) {
      const built = await runBuilds(await planBuilds(script, checkout), request, checkout);
      return built instanceof Map ? runSuite(invocation, request, checkout, built) : built;
    },
  };
}

export function jsRunner(tool: JsTool, invoke: Invoke): Runner {
  return {
    name: tool,
    language: 'JavaScript',
    conventions: { ...conventions, isolatesFiles: tool !== 'mocha' },
    detects: (view) => detects(tool, view),
    locate: async (checkout) => withProbes(await locate(tool, invoke, checkout), testsNamedIn),
  };
}
