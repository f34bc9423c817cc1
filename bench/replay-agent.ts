// An `--agent-command` that plays a repo's own commits: replay-agent.ts REPO COMMIT..., oldest first.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Answer, Role } from '../schemas/answers.js';
import type { Audit, Charter, Execution } from '../schemas/improve/answers.js';
import type { LedgerEntry } from '../schemas/improve/ledger.js';
import type { Flag, Proof } from '../schemas/verdict.js';

interface Input {
  ledger: LedgerEntry[];
  charter: Charter;
  flags: Flag[];
}

const TEST_FILE = /(^|\/)(tests?\/|test_|conftest\.py)|[._](test|spec)\.\w+$/;

const [source = '', ...commits] = process.argv.slice(2);
const input: Input = JSON.parse(readFileSync(process.env.CIH_INPUT_FILE ?? '', 'utf8'));

function inSource(...args: string[]): string {
  return execFileSync('git', args, { cwd: source, encoding: 'utf8' }).trim();
}

function subjectOf(commit: string): string {
  return inSource('log', '-1', '--format=%s', commit) || commit;
}

function proofFor(files: string[]): Proof {
  const tests = files.filter((file) => TEST_FILE.test(file));
  if (tests.length === 0) return 'refactor';
  return tests.length === files.length ? 'tests' : 'fix';
}

function charterFor(commit: string, index: number): Charter {
  const listed = inSource('diff-tree', '-r', '-z', '--name-only', `${commit}^`, commit);
  const files = listed.split('\0').filter(Boolean);
  return {
    id: commit,
    goal: subjectOf(commit),
    opportunity_index: index,
    proof: proofFor(files),
    impact_manifest: { intended_files: files },
  };
}

/** Offers every commit that is still open. Keeping overlapping ones apart is left to the harness. */
function audit(): Audit {
  const states = new Map(input.ledger.map((entry) => [entry.scope, entry.state]));
  const open = commits.filter((commit) => (states.get(commit) ?? 'open') === 'open');
  return {
    opportunities: open.map((commit) => ({
      title: subjectOf(commit),
      scope: commit,
      value: 0.8,
      confidence: 1,
      effort: 0.2,
      risk: 0.2,
      rationale: 'The maintainers made this change.',
    })),
    charters: open.map(charterFor),
  };
}

function execute(): Execution {
  const commit = inSource('rev-parse', input.charter.id);
  const gitDir = inSource('rev-parse', '--path-format=absolute', '--git-common-dir');
  const env = { ...process.env, GIT_ALTERNATE_OBJECT_DIRECTORIES: join(gitDir, 'objects') };

  execFileSync('git', ['reset', '--hard', '--quiet']);
  const pick = spawnSync('git', ['cherry-pick', '--no-commit', '--mainline=1', commit], { env });
  if (pick.status === 0) return { summary: `Replayed ${input.charter.id}.` };

  const cause =
    String(pick.stdout)
      .match(/^CONFLICT.*/gm)
      ?.join('; ') ?? pick.stderr;
  return { summary: `The commit does not apply: ${cause}`, gave_up: true };
}

// The reviewers accept everything, so that the gate alone decides.
const roles: { [R in Role]?: () => Answer<R> } = {
  'high-planner': audit,
  planner: () => ({ tasks: [{ title: input.charter.goal }] }),
  'plan-reviewer': () => ({ approved: true, feedback: '' }),
  executor: execute,
  'execution-reviewer': () => ({
    approved: true,
    reasons: [],
    accepted_flags: input.flags.map((flag) => flag.id),
  }),
};

console.log(JSON.stringify({ ...roles[process.env.CIH_ROLE as Role]?.(), cost_usd: 0 }));
