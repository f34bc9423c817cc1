import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { withLock } from '../../state/lock.js';
import { cacheHome, packageFile } from '../../system/paths.js';
import { findTemporal } from '../../workers/server/program.js';

const quietly = { stdio: ['ignore', 2, 2] } as const;

/** A Python with the pinned pytest and plugins, whatever the machine has. */
async function testPython() {
  const requirements = packageFile('test', 'requirements.txt');
  const hash = createHash('sha256').update(readFileSync(requirements)).digest('hex').slice(0, 12);
  const venv = join(cacheHome(), `test-python-${hash}`);

  await withLock(`${venv}.lock`, async () => {
    if (existsSync(join(venv, 'ready'))) return;
    rmSync(venv, { recursive: true, force: true });
    execFileSync('python3', ['-m', 'venv', venv], quietly);
    execFileSync(
      join(venv, 'bin', 'python'),
      ['-m', 'pip', 'install', '-q', '-r', requirements],
      quietly,
    );
    writeFileSync(join(venv, 'ready'), '');
  });
  return join(venv, 'bin');
}

/** Stand-ins for the vendors' CLIs, so that no slip in a test can start the developer's own. */
function noAgents() {
  const folder = join(cacheHome(), 'tests', 'no-agents');
  const script = '#!/bin/sh\necho "a test must use a pinned CLI; see pathWith" >&2\nexit 127\n';
  mkdirSync(folder, { recursive: true });
  for (const path of ['claude', 'codex', 'gemini'].map((name) => join(folder, name))) {
    if (!existsSync(path)) writeFileSync(path, script, { mode: 0o755 });
  }
  return folder;
}

export default async function setUp() {
  execFileSync(process.execPath, [packageFile('scripts', 'build.mjs')], quietly);
  await findTemporal((line) => console.error(line));
  process.env.PATH = [await testPython(), noAgents(), process.env.PATH].join(delimiter);
  // Plugins add half to each start of pytest, so only the tests about them load them.
  process.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = '1';

  // No test may reach the developer's own cluster, notifier, environment or model account.
  const personal =
    /^(TEMPORAL_|CIH_|ANTHROPIC_|CLAUDE_|OPENAI_|CODEX_|GEMINI_|OPENROUTER_|VIRTUAL_ENV$|CONDA_PREFIX$)/;
  for (const name of Object.keys(process.env)) if (personal.test(name)) delete process.env[name];
}
