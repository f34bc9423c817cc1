// What a one-piece fix costs under vitest, go and cargo, in plain runs with their incremental build.
//
//   tsx bench/runner-cost.ts [vitest] [go] [cargo]    made-up suites that compute for some 20 seconds
//   tsx bench/runner-cost.ts --repo CLONE COMMIT      a real fix; it works on a copy
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { languageOf } from '../activities/gate/syntax/languages.js';
import { packageFile } from '../system/paths.js';
import { commit, costOfFix, seconds } from './fix-cost.js';
import { git } from './gate-oracle.js';

const MOST_RUNS = 2;
const [FILES, TESTS_PER_FILE] = [4, 10];

interface Sample {
  files: Record<string, string>;
  source: [path: string, text: string];
  /** The changed line is in the innermost loop of every test, the worst case for coverage. */
  fix: [from: string, to: string];
  testFile(n: number): [path: string, start: string];
  test(n: number): string;
  witness: string;
}

const SAMPLES: Record<string, Sample> = {
  vitest: {
    files: {
      '.gitignore': 'node_modules\n',
      'package.json': '{"type": "module", "scripts": {"test": "vitest run --testTimeout 60000"}}',
    },
    source: [
      'scales.ts',
      `export function weight(word: string): number {
  return [...word].reduce((sum, letter) => sum + letter.charCodeAt(0), 0);
}

export function total(count: number): number {
  let sum = 0;
  for (let n = 0; n < count; n++) sum += weight('parcel ' + n);
  return sum;
}
`,
    ],
    fix: ['[...word]', '[...word.trim()]'],
    testFile: (n) => [
      `test/${n}.test.ts`,
      "import { expect, test } from 'vitest';\nimport { total, weight } from '../scales';\n",
    ],
    test: (n) => `test('${n}', () => expect(total(2_000_000)).toBeGreaterThan(0));\n`,
    witness: "test('spaces', () => expect(weight(' a ')).toBe(97));\n",
  },
  go: {
    files: { 'go.mod': 'module scales\n\ngo 1.20\n' },
    source: [
      'scales.go',
      `package scales

import (
	"fmt"
	"strings"
)

func Weight(word string) (sum int) {
	for _, letter := range strings.ToLower(word) {
		sum += int(letter)
	}
	return sum
}

func Total(count int) (sum int) {
	for n := 0; n < count; n++ {
		sum += Weight(fmt.Sprintf("parcel %d", n))
	}
	return sum
}
`,
    ],
    fix: ['ToLower(word)', 'ToLower(strings.TrimSpace(word))'],
    testFile: (n) => [`scales${n}_test.go`, 'package scales\n\nimport "testing"\n'],
    test: (n) => `func Test${n}(t *testing.T) { if Total(3_000_000) <= 0 { t.Fail() } }\n`,
    witness: 'func TestSpaces(t *testing.T) { if Weight(" a ") != 97 { t.Fail() } }\n',
  },
  cargo: {
    files: {
      '.gitignore': 'target\nCargo.lock\n',
      'Cargo.toml': '[package]\nname = "scales"\nversion = "0.1.0"\nedition = "2021"\n',
    },
    source: [
      'src/lib.rs',
      `pub fn weight(word: &str) -> u64 {
    word.bytes().map(u64::from).sum()
}

pub fn total(count: u64) -> u64 {
    (0..count).map(|n| weight(&format!("parcel {n}"))).sum()
}
`,
    ],
    fix: ['word.bytes()', 'word.trim().bytes()'],
    testFile: (n) => [`tests/scales${n}.rs`, 'use scales::*;\n'],
    test: (n) => `#[test]\nfn test_${n}() { assert!(total(1_000_000) > 0); }\n`,
    witness: '#[test]\nfn spaces() { assert_eq!(weight(" a "), 97); }\n',
  },
};

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'cih-bench-')));

function madeUp(name: string, { files, source, fix, testFile, test, witness }: Sample): string {
  const repo = join(folder, name);
  git(folder, 'init', '--quiet', repo);
  const tests = Array.from({ length: FILES }, (_, file): [string, string] => {
    const [path, start] = testFile(file);
    const all = Array.from({ length: TESTS_PER_FILE }, (_, n) => test(file * TESTS_PER_FILE + n));
    return [path, start + all.join('')];
  });
  const [path = '', text = ''] = tests[0] ?? [];
  commit(repo, { ...files, ...Object.fromEntries([source, ...tests]) });
  commit(repo, { [source[0]]: source[1].replace(...fix), [path]: text + witness });
  if (name === 'vitest') execFileSync('cp', ['-R', packageFile('node_modules'), repo]);
  return repo;
}

async function measure(label: string, repo: string, revision: string): Promise<boolean> {
  const [base = '', head = ''] = git(repo, 'rev-parse', `${revision}~`, revision).split('\n');
  git(repo, 'checkout', '--quiet', '--force', head);
  const changed = git(repo, 'diff', '--name-only', '--diff-filter=d', base, head).split('\n');
  const env = {
    ...process.env,
    PATH: [join(repo, 'node_modules', '.bin'), process.env.PATH].join(delimiter),
    GOFLAGS: '-count=1',
  };

  let isBuilt = false;
  async function plain(command: string) {
    function run(): void {
      const { status } = spawnSync(command, { shell: true, cwd: repo, env, stdio: 'ignore' });
      // A real suite may have tests that fail already.
      if (status !== 0) console.log(`${command} exits with ${status}`);
    }
    if (!isBuilt) run();
    isBuilt = true;
    // So that each plain run builds the changed files again, as the first run after an edit does.
    for (const path of changed.filter(languageOf))
      appendFileSync(join(repo, path), `// ${Date.now()}\n`);
    return seconds(run);
  }
  const stateDir = mkdtempSync(join(folder, 'state-'));
  return costOfFix(label, { repo, base, head, stateDir }, plain, MOST_RUNS);
}

try {
  // An earlier benchmark must not have built the gate's commits already.
  process.env.GOCACHE = join(folder, 'go-cache');
  const asked = process.argv.slice(2);
  const results: boolean[] = [];
  if (asked[0] === '--repo') {
    const [, clone = '.', revision = 'HEAD'] = asked;
    execFileSync('cp', ['-RP', clone, join(folder, 'repo')]);
    results.push(await measure(revision, join(folder, 'repo'), revision));
  }
  for (const [name, sample] of Object.entries(SAMPLES)) {
    if (asked.length === 0 || asked.includes(name))
      results.push(await measure(name, madeUp(name, sample), 'HEAD'));
  }
  if (results.includes(false)) process.exitCode = 1;
} finally {
  rmSync(folder, { recursive: true, force: true });
}
