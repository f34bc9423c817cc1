import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { findInterpreter } from '../python/interpreter.js';
import { toolNamedBy } from '../python/named-tool.js';
import { conventions, pythonToolchain } from '../python/toolchain.js';
import type { PackageView, Runner, TestCheckout, Toolchain } from '../runner.js';
import { type Layout, layoutOf } from './layout.js';

async function detects(view: PackageView): Promise<boolean> {
  const named = toolNamedBy(view.settings.test_command);
  if (named) return named === 'unittest';
  return view.files.some((path) => path.endsWith('.py')) && (await layoutOf(view)).needsUnittest;
}

async function layoutIn({ cwd }: TestCheckout): Promise<Layout> {
  const ignore = ['**/{node_modules,site-packages}', '{venv,env,build}'];
  const files = await glob('**', { cwd, ignore, followSymbolicLinks: false });
  const read = (path: string) => readFile(join(cwd, path), 'utf8').catch(() => null);
  return layoutOf({ files: files.sort(), read });
}

async function toolchainFor(layout: Layout, checkout: TestCheckout): Promise<Toolchain> {
  const search = await findInterpreter(layout.usesDjango ? 'django' : 'unittest', checkout);
  return pythonToolchain(
    search,
    async (python, at) => (await layoutIn(at)).command(python),
    checkout,
  );
}

/** For a package that either tool can run, and whose environment has no pytest. */
export async function insteadOfPytest(checkout: TestCheckout): Promise<Toolchain | null> {
  const { tdd_adapter, test_command } = checkout.project.settings;
  if (tdd_adapter !== null || toolNamedBy(test_command) !== null) return null;
  const layout = await layoutIn(checkout);
  if (!layout.suitsUnittest) return null;
  return { ...(await toolchainFor(layout, checkout)), runner: 'unittest' };
}

export const unittest: Runner = {
  name: 'unittest',
  language: 'Python',
  conventions: {
    ...conventions,
    settings: [...conventions.settings, '**/{manage,runtests,run_tests}.py'],
    framework: /pytest|unittest/i,
  },
  detects,
  locate: async (checkout) => toolchainFor(await layoutIn(checkout), checkout),
};
