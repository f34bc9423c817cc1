/** How the packages of one language, and their tests, are known by their paths. */
export interface PackageKind {
  language: string;
  code: RegExp;
  /** Tried on a file's name. */
  manifest: RegExp;
  tests: RegExp;
}

export const PACKAGE_KINDS: PackageKind[] = [
  {
    language: 'Python',
    code: /\.py$/,
    manifest: /^(pyproject\.toml|setup\.py|pytest\.ini|manage\.py|requirements\.txt)$/,
    tests: /(^|\/)(tests?|test_[^/]*|[^/]*_test)\.py$/,
  },
  {
    language: 'JavaScript',
    code: /\.([cm]?[jt]sx?|vue|svelte)$/,
    manifest: /^package\.json$/,
    tests: /([._-](test|spec)|(^|\/)(test|(tests?|spec|__tests__)\/.*))\.[cm]?[jt]sx?$/,
  },
  { language: 'Go', code: /\.go$/, manifest: /^go\.mod$/, tests: /_test\.go$/ },
  { language: 'Rust', code: /\.rs$/, manifest: /^Cargo\.toml$/, tests: /\.rs$/ },
  {
    language: 'JVM',
    code: /\.(java|kt|scala|groovy)$/,
    manifest: /^(pom\.xml|build\.gradle(\.kts)?|build\.sbt)$/,
    tests: /(^|\/)src\/test\//,
  },
  { language: 'Ruby', code: /\.rb$/, manifest: /^Gemfile$/, tests: /_(spec|test)\.rb$/ },
  { language: 'PHP', code: /\.php$/, manifest: /^composer\.json$/, tests: /Test\.php$/ },
  { language: '.NET', code: /\.[cf]s$/, manifest: /\.[cf]sproj$/, tests: /Tests?\.[cf]s$/ },
  { language: 'Elixir', code: /\.exs?$/, manifest: /^mix\.exs$/, tests: /_test\.exs$/ },
  { language: 'Swift', code: /\.swift$/, manifest: /^Package\.swift$/, tests: /Tests\.swift$/ },
  {
    language: 'C or C++',
    code: /\.(c|cc|cpp|cxx|h|hpp)$/,
    manifest: /^(CMakeLists\.txt|meson\.build)$/,
    tests: /((^|\/)tests?\/.*|[_-]tests?|(^|\/)test_[^/]*)\.(c|cc|cpp|cxx)$/,
  },
];

export function languageOfCode(path: string): string | null {
  return PACKAGE_KINDS.find(({ code }) => code.test(path))?.language ?? null;
}
