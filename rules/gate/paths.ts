import picomatch from 'picomatch';

export function matcher(globs: string[], nocase = false): (path: string) => boolean {
  const matches = picomatch(globs, { dot: true, nocase });
  return (path) => globs.length > 0 && matches(path);
}

/** The repo's own settings. They say how a change is judged, so no change may edit them. */
export const REPO_CONFIG = 'cih.yaml';
export const isRepoConfig = matcher([`**/${REPO_CONFIG}`], true);

/** In `.gitignore` syntax, and in any letter case. */
export const ALWAYS_FORBIDDEN = ['*.pem', '*.key', 'secrets/', REPO_CONFIG];

const MOST_HOPS = 40;

export const isCi = matcher([
  '**/.github/{workflows,actions}/**',
  '**/{.circleci,.buildkite,.woodpecker,.ci,.gitlab}/**',
  '**/{.gitlab-ci,.travis,.drone,.cirrus,azure-pipelines,bitbucket-pipelines}.{yml,yaml}',
  '**/{appveyor,.appveyor,.pre-commit-config,codecov,.codecov}.{yml,yaml}',
  '**/Jenkinsfile',
]);

export const isDependencies = matcher([
  '**/*{requirements,constraints}*.{txt,in}',
  '**/requirements/*.{txt,in}',
  '**/{pyproject.toml,pylock.toml,setup.py,setup.cfg,Pipfile,environment.yml,environment.yaml}',
  '**/{Pipfile,poetry,uv,pdm,pixi,yarn,bun,Cargo}.lock',
  '**/{package.json,package-lock.json,npm-shrinkwrap.json,pnpm-lock.yaml}',
  '**/{pnpm-workspace.yaml,.npmrc,.yarnrc,.yarnrc.yml}',
  '**/{go.mod,go.sum,Cargo.toml,pom.xml,build.gradle,build.gradle.kts,.gitmodules}',
]);

const COMPILED = 'c,h,cc,cpp,cxx,hpp,pyx,pxd,rs,f,f90,proto';
export const isCompiled = matcher([`**/*.{${COMPILED}}`]);
export const isProgram = matcher([
  `**/*.{${COMPILED},py,pyw,pyc,so,sh,bash,js,mjs,cjs,jsx,ts,tsx,go,java,kt,rb,pl,php}`,
]);

export const LINT_SETTINGS = [
  '**/{ruff.toml,.ruff.toml,mypy.ini,.mypy.ini,.flake8,.pylintrc,pylintrc,pyrightconfig.json}',
  '**/{.eslintrc*,.eslintignore,eslint.config.*,biome.json,biome.jsonc,.golangci.*}',
];

/** Follows a link as the file system would, through the tree's other links. */
export function leavesRepo(link: string, links: Map<string, string>): boolean {
  const reached: string[] = [];
  const ahead = link.split('/');

  for (let hops = 0; ahead.length > 0 && hops < MOST_HOPS; ) {
    const part = ahead.shift() as string;
    if (part === '' || part === '.') continue;
    if (part.toLowerCase() === '.git') return true;
    if (part === '..') {
      if (reached.pop() === undefined) return true;
      continue;
    }

    const destination = links.get([...reached, part].join('/'));
    if (destination === undefined) {
      reached.push(part);
      continue;
    }
    if (destination.startsWith('/')) return true;
    ahead.unshift(...destination.split('/'));
    hops++;
  }
  return ahead.length > 0;
}

/** `a` and `a/b` for `a/b/c`. */
export function foldersAbove(path: string): string[] {
  const parts = path.split('/').slice(0, -1);
  return parts.map((_, index) => parts.slice(0, index + 1).join('/'));
}
