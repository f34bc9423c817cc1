import picomatch from 'picomatch';

/** What running tests and tools leaves behind. Only names that nobody gives to their own work. */
const BY_PRODUCTS = [
  '__pycache__',
  '*.py[co]',
  '.pytest_cache',
  '.mypy_cache',
  '.ruff_cache',
  '.hypothesis',
  '.benchmarks',
  '.testmondata',
  '.coverage',
  // Parallel coverage adds the host, the process id and a random part.
  '.coverage.*.*',
  'htmlcov',
  '*.egg-info',
  '.nyc_output',
  '.eslintcache',
  '*.tsbuildinfo',
  'lcov-report',
  'surefire-reports',
  'failsafe-reports',
  'maven-status',
  '.DS_Store',
];

/** Installed packages. A repo may also commit such a folder, as a fixture or a vendored copy. */
const INSTALLED = ['node_modules', '.venv', '.tox', '.nox', '.eggs', '.gradle'];

/** These count as tool output, except among a project's tests, where they are test data. */
const REPORTS = [
  'coverage-final.json',
  'clover.xml',
  'coverage.xml',
  'coverage.json',
  'lcov.info',
  'junit.xml',
  'coverage.out',
];
const TEST_DATA = /(^|\/)(tests?|__tests__|testdata|fixtures|__fixtures__|data|examples?)\//;

const MAVEN_OUTPUT = /^(.*\/)?target\/((test-)?classes|generated-(test-)?sources)(?=\/)/;
const CARGO_OUTPUT =
  /^(.*\/)?(?<!src\/)target\/(debug|release|tmp|doc|CACHEDIR\.TAG|\.rust(c_info|doc_fingerprint)\.json)(?=\/|$)/;

const isByProduct = picomatch(BY_PRODUCTS, { dot: true });

/** The tool cache or report that this path is, or is inside of. */
export function toolCacheRoot(path: string): string | null {
  const parts = path.split('/');
  const at = parts.findIndex((part) => isByProduct(part) || INSTALLED.includes(part));
  if (at >= 0) return parts.slice(0, at + 1).join('/');
  if (REPORTS.includes(parts.at(-1) ?? '') && !TEST_DATA.test(path)) return path;
  return (MAVEN_OUTPUT.exec(path) ?? CARGO_OUTPUT.exec(path))?.[0] ?? null;
}

/** Some repos commit tool caches by mistake. A test run that rewrites them has changed nothing. */
export function isRewrittenByTools(path: string): boolean {
  return path.split('/').some((part) => isByProduct(part));
}
