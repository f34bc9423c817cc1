import { findInterpreter } from '../python/interpreter.js';
import { toolNamedBy } from '../python/named-tool.js';
import { conventions, pythonToolchain } from '../python/toolchain.js';
import type { PackageView, Runner, TestCheckout, Toolchain } from '../runner.js';
import { insteadOfPytest } from '../unittest/runner.js';

const OWN_SETTINGS = /^(\.?pytest\.(ini|toml)|conftest\.py)$/;
const MANIFEST = /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|requirements.*\.txt)$/;
const OTHER_MANIFEST = /^(package\.json|go\.mod|Cargo\.toml|pom\.xml|build\.gradle(\.kts)?)$/;
const TEST_FILE = /(^|\/)(test_[^/]*|[^/]*_test)\.py$/;

async function detects({ files, settings }: PackageView): Promise<boolean> {
  const named = toolNamedBy(settings.test_command);
  if (named) return named === 'pytest';

  const has = (pattern: RegExp): boolean => files.some((path) => pattern.test(path));
  if (has(OWN_SETTINGS)) return true;
  return has(OTHER_MANIFEST) ? has(MANIFEST) && has(TEST_FILE) : has(/\.py$/);
}

async function locate(checkout: TestCheckout): Promise<Toolchain> {
  const search = await findInterpreter('pytest', checkout);
  const lacksPytest = !search.found || search.without[0]?.isChosen;
  const fallback = lacksPytest ? await insteadOfPytest(checkout) : null;
  return fallback ?? pythonToolchain(search, async (python) => `${python} -m pytest`, checkout);
}

export const pytest: Runner = {
  name: 'pytest',
  language: 'Python',
  conventions,
  detects,
  locate,
};
