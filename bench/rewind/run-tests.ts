import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** Some of the bugs are endless loops, so time and memory are limited. */
const PYTEST =
  'ulimit -v 1500000; exec python -m pytest -q -rpfE --tb=no --color=no --timeout=10 --maxfail=0 --continue-on-collection-errors "$@"';

export interface Revision {
  repo: string;
  commit: string;
}

/** Test functions as `file::name`. One with parameters passes only if all of its cases do. */
export interface Results {
  passed: string[];
  failed: string[];
}

export function parseResults(output: string): Results {
  const named = (pattern: RegExp): string[] => [
    ...new Set([...output.matchAll(pattern)].map((match) => match[1] ?? '')),
  ];
  const failed = named(/^(?:FAILED|ERROR) ([^\s[]+::[^\s[]+)/gm);
  const passed = named(/^PASSED ([^\s[]+)/gm).filter((test) => !failed.includes(test));
  return { passed, failed };
}

function extract({ repo, commit }: Revision, folder: string, ...paths: string[]): void {
  const input = execFileSync('git', ['-C', repo, 'archive', commit, ...paths], {
    maxBuffer: 2 ** 28,
  });
  execFileSync('tar', ['-x', '-C', folder], { input });
}

/** Runs the selected tests of one revision's `tests` folder on the source of another. */
export function runTests(source: Revision, tests: Revision, selected: string[]): Results {
  if (selected.length === 0) return { passed: [], failed: [] };
  const folder = mkdtempSync(join(tmpdir(), 'cih-rewind-'));
  try {
    extract(source, folder);
    rmSync(join(folder, 'tests'), { recursive: true, force: true });
    extract(tests, folder, 'tests');
    const { stdout, stderr, error } = spawnSync('/bin/sh', ['-c', PYTEST, 'sh', ...selected], {
      cwd: folder,
      env: { ...process.env, PYTHONPATH: `${folder}:${folder}/src` },
      encoding: 'utf8',
      maxBuffer: 2 ** 28,
    });
    if (error) throw error;
    return parseResults(stdout + stderr);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
