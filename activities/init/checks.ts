import { ciSteps } from './ci-commands.js';
import type { PackageFiles } from './package-files.js';

export interface Check {
  command: string;
  /** The file that it was found in. */
  source: string;
  /** What it runs, so that no tool is run twice. */
  tools: string[];
  /** Why it is not even tried. */
  unfit: string | null;
}

const TOOL =
  'pre-commit run|ruff format|ruff|mypy|pyright|flake8|pylint|black|isort|codespell|eslint|tsc|vue-tsc|prettier|biome|oxlint|xo|stylelint|go vet|golangci-lint|staticcheck|cargo clippy|cargo fmt';
const TASK = String.raw`(?:[\w-]+:)?(?:lint|type-?check|types|typing|tsc|style|check|(?:format|fmt|prettier)[:-]check)(?:[:-][\w:-]+)?`;
const LAUNCHER = String.raw`(?:(?:uv|poetry|pdm|pipenv) run(?: --(?:group|extra|with) \S+| --[\w=-]+)*|python3? -m|npx(?: --[\w-]+)*|pnpm(?: exec)?|yarn)`;

/** Only commands of these two forms are taken from CI, so no other step of it is ever run. */
const TOOL_CALL = new RegExp(`^(${LAUNCHER} )?((?:${TOOL})(?: .*)?)$`);
const TASK_CALL = new RegExp(
  `^(?:${LAUNCHER} )?(?:(?:npm|pnpm|yarn)(?: run)?|make|tox(?: run)? -e|nox -s) ${TASK}$`,
);

const PUBLISHES = /\b(publish|deploy|push|upload|release|twine)\b/i;
const REWRITES = /\s--(fix|write|apply)\b(?!=false)/;
const FORMATS = /^(ruff format|black|isort|cargo fmt)\b(?!.*--(check|diff))/;
const PRE_COMMIT = '.pre-commit-config.yaml';

/** The command, followed by the package scripts and make rules that it leads to. */
function expanded(command: string, { scripts }: PackageFiles, makefile: string): string {
  const texts = new Set([command]);
  for (const text of texts) {
    const words: string[] = text.match(/[\w:.*-]+/g) ?? [];
    const isCalled = (name: string): boolean =>
      words.some((word) =>
        word.includes(':*')
          ? name.startsWith(word.replace(/^npm:|\*.*/g, ''))
          : [name, name.replace(/^(pre|post)/, '')].includes(word.replace(/^npm:/, '')),
      );
    if (/\b(npm|pnpm|yarn|run-[sp])\b/.test(text)) {
      for (const [name, script] of Object.entries(scripts)) if (isCalled(name)) texts.add(script);
    }
    if (/\bmake\b/i.test(text)) {
      for (const [, name = '', rule] of makefile.matchAll(/^([\w.-]+) *:(?!=)(.*(?:\n+\t.*)*)/gm)) {
        if (words.includes(name)) texts.add(`make ${rule}`);
      }
    }
  }
  return [...texts].join('\n');
}

function whyUnfit(command: string, whole: string): string | null {
  if (PUBLISHES.test(whole)) return 'it may publish, deploy or push';
  if (command.includes('$')) return 'it needs variables from CI';
  if (/[;|<>`&]/.test(command)) return 'it is more than one command';
  if (/ \/|~\//.test(command)) return 'it names a path outside the repo';
  if (/\b(tox|nox)\b/.test(command)) return 'it downloads an environment of its own';
  const bare = TOOL_CALL.exec(command)?.[2] ?? '';
  return REWRITES.test(whole) || FORMATS.test(bare) ? 'it rewrites files' : null;
}

/** The gate puts the project's Python environment on PATH, and npx must not download anything. */
function portable(command: string): string {
  const [, launcher = '', call = command] = TOOL_CALL.exec(command) ?? [];
  if (/^(uv|poetry|pdm|pipenv) /.test(launcher)) return call;
  return launcher.startsWith('npx ') ? `npx --no-install ${call}` : command;
}

type Found = [command: string, source: string | false | undefined];

function fromScripts({ scripts, has }: PackageFiles): Found[] {
  const manager = has('pnpm-lock.yaml') ? 'pnpm' : has('yarn.lock') ? 'yarn' : 'npm';
  const names = Object.keys(scripts).filter((name) =>
    /^(lint|type-?check|(test|check|lint):types)$/.test(name),
  );
  // The gate runs only the test tool of a `test` script, and not the linters beside it.
  const linters = (scripts.test ?? '')
    .split('&&')
    .map((step) => `npx --no-install ${step.trim()}`)
    .filter((command) => TOOL_CALL.test(command));
  const commands = [...names.map((name) => `${manager} run ${name}`), ...linters];
  return commands.map((command) => [command, 'package.json']);
}

async function fromSettings({ paths, read }: PackageFiles): Promise<Found[]> {
  const named = (pattern: RegExp): string | undefined => paths.find((path) => pattern.test(path));
  const holding = async (path: string, pattern: RegExp): Promise<string | false> =>
    pattern.test(await read(path)) && path;

  const ruff = named(/^\.?ruff\.toml$/) ?? (await holding('pyproject.toml', /^\[tool\.ruff\b/m));
  const mypy =
    named(/^\.?mypy\.ini$/) ??
    ((await holding('pyproject.toml', /^\[tool\.mypy\]/m)) ||
      (await holding('setup.cfg', /^\[mypy\]/m)));
  const namesFiles =
    mypy && (await holding(mypy, /^\[(tool\.)?mypy\]\s*\n((?!\[).*\n)*?(files|packages) *=/m));
  const hasReferences = await holding('tsconfig.json', /"references"/);
  return [
    ['ruff check .', ruff],
    [namesFiles ? 'mypy' : `mypy ${named(/^src\/.*\.py$/) ? 'src' : '.'}`, mypy],
    ['npx --no-install eslint .', named(/^(eslint\.config\.|\.eslintrc)[^/]*$/)],
    // Without --build, a config that only refers to others checks nothing.
    [`npx --no-install tsc ${hasReferences ? '--build' : '--noEmit'}`, named(/^tsconfig\.json$/)],
    ['go vet ./...', named(/^go\.mod$/)],
  ];
}

function toolsIn(whole: string, hooks: string): string[] {
  const ids = [...hooks.matchAll(/^[ -]*id: *(\S+)/gm)].map(([, id]) =>
    id?.replace('ruff-format', 'ruff format'),
  );
  const text = whole.includes('pre-commit run') ? [whole, ...ids].join('\n') : whole;
  return [...new Set(text.match(new RegExp(`\\b(?:${TOOL})\\b`, 'g')))];
}

/** The known tools that a command leads to. */
export async function toolsRunBy(command: string, files: PackageFiles): Promise<string[]> {
  const whole = expanded(command, files, await files.read('Makefile'));
  return toolsIn(whole, await files.read(`/${PRE_COMMIT}`));
}

/** The checks that the repo seems to have. Those that the maintainers run themselves come first. */
export async function findChecks(files: PackageFiles): Promise<Check[]> {
  const [makefile, hooks] = [await files.read('Makefile'), await files.read(`/${PRE_COMMIT}`)];
  const fromCi = (await ciSteps(files))
    .filter(({ commands }) => !commands.some((command) => PUBLISHES.test(command)))
    .flatMap(({ file, commands }) => commands.map((command): Found => [command, file]))
    .filter(([command]) => TOOL_CALL.test(command) || TASK_CALL.test(command));
  const found: Found[] = [
    ...fromCi,
    ...fromScripts(files),
    ['pre-commit run --all-files', hooks !== '' && PRE_COMMIT],
    ...(await fromSettings(files)),
  ];

  const checks = new Map<string, Check>();
  for (const [written, source] of found) {
    const command = portable(written);
    const key = command
      .replace(/^(npm|pnpm|yarn)( run)? /, 'script ')
      .replace(/ --(show-diff-on-failure|color=\w+)/g, '');
    if (!source || checks.has(key)) continue;
    const whole = expanded(command, files, makefile);
    checks.set(key, {
      command,
      source,
      tools: toolsIn(whole, hooks),
      unfit: whyUnfit(command, whole),
    });
  }
  return [...checks.values()];
}
