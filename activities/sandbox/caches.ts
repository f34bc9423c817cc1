import { existsSync } from 'node:fs';
import { mkdir, readdir, symlink } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { readIfPresent } from '../../system/files.js';
import { configHome, homeFolder } from '../../system/paths.js';
import type { Environment } from '../process/environment.js';
import { provideCargoHome } from './cargo-home.js';
import { allow, type Rule } from './rules.js';

// The user's own caches stay read-only: a package changed there would later run outside the sandbox.

const CACHE_VARIABLES = [
  ...['GOCACHE', 'PIP_CACHE_DIR', 'UV_CACHE_DIR'],
  ...['npm_config_cache', 'YARN_GLOBAL_FOLDER', 'PNPM_HOME'],
  ...['BUN_INSTALL_CACHE_DIR', 'GRADLE_USER_HOME', 'CCACHE_DIR', 'CARGO_HOME'],
];

/** Folders of `~/.cache` whose tools fail if they cannot write there. */
const MUST_BE_WRITABLE = new Set([
  ...['cih', 'go-build', 'golangci-lint', 'staticcheck', 'pnpm', 'yarn', 'node-gyp', 'deno'],
  ...['pip', 'pip-tools', 'pipenv', 'uv', 'pre-commit', 'bazel', 'composer', 'zig'],
]);

async function goSetting(name: string, env: Environment): Promise<string | undefined> {
  const file = env.GOENV || join(configHome(env), 'go', 'env');
  const saved = await readIfPresent(file).catch(() => null);
  return env[name] || new RegExp(`^${name}=(.+)`, 'm').exec(saved ?? '')?.[1];
}

async function goPathOf(env: Environment): Promise<string> {
  return (await goSetting('GOPATH', env))?.split(delimiter)[0] ?? join(homeFolder(env), 'go');
}

/** Go adds no module or toolchain unless it can write here, and only GOPATH would move the folder. */
export async function goChecksums(env: Environment): Promise<Rule[]> {
  const goPath = await goPathOf(env);
  if (!existsSync(goPath)) return [];
  const folder = join(goPath, 'pkg', 'sumdb');
  await mkdir(folder, { recursive: true }).catch(() => {});
  return allow('private', [folder]);
}

/** Go, Maven and Gradle can read the user's downloads without writing to them. */
async function readThroughVariables(folder: string, env: Environment): Promise<Environment> {
  const home = homeFolder(env);
  const goPath = await goPathOf(env);
  const modules = (await goSetting('GOMODCACHE', env)) ?? join(goPath, 'pkg', 'mod');
  const proxy = (await goSetting('GOPROXY', env)) ?? 'https://proxy.golang.org,direct';
  // Private modules bypass any proxy, and could not be fetched again without credentials.
  const isPrivate = (await goSetting('GOPRIVATE', env)) ?? (await goSetting('GONOPROXY', env));

  const maven = env.MAVEN_OPTS ?? '';
  const theirs = /-Dmaven\.repo\.local=(\S+)/.exec(maven)?.[1] ?? join(home, '.m2', 'repository');
  const repositories = [`local=${join(folder, 'maven')}`, `local.tail=${theirs}`];

  return {
    // One that exists stays, since commands find the user's tools through it.
    ...(!existsSync(goPath) && { GOPATH: join(folder, 'gopath') }),
    GOMODCACHE: isPrivate ? modules : join(folder, 'gomodcache'),
    GOPROXY: `${pathToFileURL(join(modules, 'cache', 'download'))},${proxy}`,
    MAVEN_OPTS: [maven, ...repositories.map((each) => `-Dmaven.repo.${each}`)].join(' ').trim(),
    GRADLE_RO_DEP_CACHE: join(env.GRADLE_USER_HOME || join(home, '.gradle'), 'caches'),
  };
}

/**
 * Makes `folder` the cache of package managers and compilers, and returns the variables that say
 * so. What the user has in `~/.cache`, such as browsers and models, is linked into it.
 */
export async function provideCaches(folder: string, env: Environment): Promise<Environment> {
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const theirs = env.XDG_CACHE_HOME || join(homeFolder(env), '.cache');
  const present = new Set(await readdir(folder));
  for (const name of await readdir(theirs).catch(() => [])) {
    if (present.has(name) || MUST_BE_WRITABLE.has(name)) continue;
    await symlink(join(theirs, name), join(folder, name)).catch(() => {});
  }

  // Another process may be doing the same. At worst, cargo downloads again.
  await provideCargoHome(folder, env).catch(() => {});

  const own = CACHE_VARIABLES.map((name) => [name, join(folder, name.toLowerCase())]);
  return {
    XDG_CACHE_HOME: folder,
    ...Object.fromEntries(own),
    ...(await readThroughVariables(folder, env)),
  };
}

/** Only for set-up: at other times, Poetry must find the user's environments in the user's cache. */
export function forInstalling(folder: string): Environment {
  return { POETRY_CACHE_DIR: join(folder, 'poetry'), POETRY_VIRTUALENVS_IN_PROJECT: 'true' };
}
