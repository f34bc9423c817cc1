import { readdirSync } from 'node:fs';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { packageFile } from '../../system/paths.js';
import { actionsRunner, exampleWorkflow } from '../support/actions-runner.js';
import { needs } from '../support/needs.js';
import { FIXES, PROJECT } from '../support/project.js';
import { commit, git, newRepo, remoteOf } from '../support/repo.js';
import { scratch } from '../support/scratch.js';

const EXAMPLES = readdirSync(packageFile('examples', 'github'));

test.runIf(needs('actionlint', 'shellcheck'))('actionlint accepts every workflow', async () => {
  const files = ['examples/github', '.github/workflows'].flatMap((folder) =>
    readdirSync(packageFile(folder)).map((name) => packageFile(folder, name)),
  );

  expect(await execa('actionlint', files, { reject: false })).toMatchObject({
    stdout: '',
    exitCode: 0,
  });
});

test.each(EXAMPLES)(
  '%s runs cih with no token that can push, and no expression in a script',
  (name) => {
    const { on, permissions, jobs } = exampleWorkflow(name);

    expect(JSON.stringify(on)).not.toContain('pull_request_target');
    for (const job of Object.values(jobs)) {
      const scripts = job.steps.map(({ run }) => run).join('\n');
      expect(scripts).not.toContain('${{');
      if (/\bcih (run|verify)/.test(scripts))
        expect(job.permissions ?? permissions).toEqual({ contents: 'read' });
      for (const step of job.steps.filter(({ uses }) => uses?.startsWith('actions/checkout')))
        expect(step.with['persist-credentials']).toBe(false);
    }
  },
);

describe.runIf(needs('bwrap', 'gh', 'jq'))('the example workflow', () => {
  test.each([
    ['success', FIXES['a/executor'].files, /^## cih verify: Proven.*test_double_again/s],
    ['failure', { 'cih.yaml': 'test_command: "true"\n' }, /^## cih verify: Not proven.*cih\.yaml/s],
  ])(
    "for a pull request ends in %s, with the verdict as the job's summary",
    async (status, files, summary) => {
      const repo = newRepo(PROJECT);
      git(repo, 'branch', 'fix');
      const base = commit(repo, { 'README.md': 'Main has moved.\n' });
      git(repo, 'checkout', '--quiet', 'fix');
      const context = {
        'github.event.pull_request.base.sha': base,
        'github.event.pull_request.head.sha': commit(repo, files),
      };
      git(repo, 'checkout', '--quiet', 'main');
      const runJob = actionsRunner('cih-verify.yml', remoteOf(repo), {
        XDG_CONFIG_HOME: scratch(),
      });

      const job = await runJob('verify', { context });

      expect(job, job.log).toMatchObject({ status, summary: expect.stringMatching(summary) });
    },
  );
});
