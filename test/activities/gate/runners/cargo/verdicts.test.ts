import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { testsInSource } from '../../../../../activities/gate/file-parts.js';
import { judge } from '../../../../../activities/gate/judge.js';
import { needs } from '../../../../support/needs.js';
import { newRepo } from '../../../../support/repo.js';
import { hasSandbox, setEnvironment } from '../../../../support/sandbox.js';
import { cloned } from '../../../git/cloned.js';
import type { Files } from '../../syntax/analyzed.js';
import { CART, CRATE, inlineTest, type Replacement, withEdits } from '../../syntax/rust-crate.js';
import { folderWith } from '../in-checkout.js';

/** All changes share one baseline and one `target` folder. */
async function judgeIn(files: Files, sandbox: 'off' | 'require') {
  const { project, base, scope, change } = await cloned(newRepo(files), {
    sandbox,
    max_parallel_suites: 1,
  });
  return async (...edits: Replacement[]) => {
    const head = await change(withEdits(files, ...edits));
    const result = await judge({ project, name: 'team', base, head, proof: 'auto' }, scope);
    if (result.kind !== 'judged') throw new Error(result.cause);
    return { ...result.verdict, flags: result.verdict.flags.map(({ id }) => id) };
  };
}

const FIX: Replacement = [
  CART,
  'vec![cents / ways; ways as usize]',
  '(0..ways).map(|at| (cents + ways - 1 - at) / ways).collect()',
];
const WITNESS = inlineTest('fresh', 'assert_eq!(split(1000, 3), vec![334, 333, 333]);');

test("a test that another file's macro makes among the source is known to be unguarded", async () => {
  const files = withEdits(CRATE, [CART, '', 'case!(ships, 400);\n']);
  const { project, base } = await cloned(newRepo(files));
  const tests = ['ships', 'tests::sums'].map((name) => ({
    id: `${CART}::${name}`,
    file: CART,
    status: 'passed' as const,
  }));
  const run = { tests, loadFailures: [], testFiles: [] };
  const edited = {
    path: CART,
    status: 'modified',
    mode: '100644',
    kind: 'source',
    part: 'source',
    analysis: null,
  } as const;
  expect(await testsInSource(project, { commit: base, run }, [edited])).toEqual([`${CART}::ships`]);
});

describe.runIf(needs('cargo'))('cargo', () => {
  test('tests inside the source are witnesses, are guarded, and catch mutants', async () => {
    const { 'tests/text.rs': _, ...files } = CRATE;
    const verdictOn = await judgeIn(files, 'off');

    const offByOne: Replacement = [CART, 'sum(&self.prices)', 'sum(&self.prices) + 1'];
    expect(await verdictOn(offByOne, [CART, 'total(), 5', 'total(), 6'])).toMatchObject({
      proven: true,
      proof: 'fix',
      flags: ['revised-expectation', 'assertion-removed'],
      evidence: { witnesses: [{ test: `${CART}::Cart::total[doctest1]` }] },
    });

    const breaks: Replacement = [CART, '    all\n', '    u32::max(all, 4)\n'];
    const hidesIt: Replacement = [CART, '    fn sums', '    #[ignore]\n    fn sums'];
    expect(await verdictOn(FIX, WITNESS, breaks, hidesIt)).toMatchObject({
      proven: false,
      reason: expect.stringContaining(`${CART}::tests::sums`),
    });

    expect(await verdictOn(inlineTest('fresh', 'assert_eq!(shipping(5000), 0);'))).toMatchObject({
      proven: true,
      proof: 'tests',
      flags: [],
    });
  });

  test.runIf(hasSandbox)(
    "in the sandbox, cargo has the user's settings and downloads, and no login",
    async () => {
      const home = folderWith({
        'config.toml': '[env]\nFROM_SETTINGS = "yes"\n',
        'credentials.toml': '[registry]\ntoken = "made up"\n',
        'registry/cache/some-index/a-1.0.0.crate': 'downloaded',
      });
      setEnvironment({
        CARGO_HOME: home,
        XDG_CACHE_HOME: folderWith({}),
        CIH_SANDBOX_READABLE: undefined,
      });
      const confined = `#[test]
      fn confined() {
        let own = |name: &str| std::fs::read_to_string(format!("{}/{name}", env!("CARGO_HOME")));
        assert_eq!(env!("FROM_SETTINGS"), "yes");
        assert_eq!(own("registry/cache/some-index/a-1.0.0.crate").unwrap(), "downloaded");
        assert!(!own("credentials.toml").unwrap_or_default().contains("token"));
        let _ = std::fs::write("${home}/written", "");
      }`;
      const verdictOn = await judgeIn({ ...CRATE, 'tests/text.rs': confined }, 'require');

      expect(await verdictOn(FIX, WITNESS)).toMatchObject({
        proven: true,
        proof: 'fix',
        flags: [],
        evidence: {
          witnesses: [{ test: `${CART}::tests::fresh` }],
          summary: expect.arrayContaining(['baseline: 4 tests passed']),
          missing: [],
        },
      });
      expect(existsSync(join(home, 'written'))).toBe(false);
    },
  );
});
