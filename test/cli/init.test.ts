import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { register } from '../../cli/init.js';
import { planRun } from '../../client/plan.js';
import { sharedFixture } from '../support/clean-up.js';
import { git, newRepo } from '../support/repo.js';
import { scratch } from '../support/scratch.js';
import { inProcess } from './in-process.js';

function init(repo: string, ...flags: string[]) {
  return inProcess(register, '--target-repo', repo, '--yes', '--sandbox', 'off', ...flags);
}

describe('in a repo whose suite needs a set-up', () => {
  const done = sharedFixture(async () => {
    const scripts = {
      test: 'node --test',
      postinstall: 'touch built.js',
      lint: 'test -f built.js',
      'lint:a': `echo in $PWD; exit 1`,
      'lint:b': 'echo >> a.test.js',
    };
    const repo = newRepo({
      'package.json': JSON.stringify({ scripts }),
      'package-lock.json': '{"lockfileVersion": 3, "packages": {"": {}}}',
      '.npmrc': 'offline=true\naudit=false\nupdate-notifier=false',
      'a.test.js': "require('./built.js'); require('node:test')('it', () => {});",
      '.gitlab-ci.yml': 'all:\n  script: [npm run lint:a, npm run lint:b, staticcheck $ALL]',
    });
    const result = JSON.parse(await init(repo, '--json'));
    return { repo, result, text: readFileSync(join(repo, 'cih.yaml'), 'utf8') };
  });

  test('a run then has what worked, with no flags', async () => {
    const places = { target_repo: done().repo, state_dir: join(scratch(), 'state') };
    expect((await planRun(places, { worker: false })).config).toMatchObject({
      mode: 'until-converged',
      continuous: true,
      planning: 'when-needed',
      max_pending: 10,
      test_command: null,
      setup_command: 'npm ci',
      check_command: 'npm run lint',
      sandbox: 'auto',
    });
  });

  test('what did not work stays as a comment, with its cause', () => {
    expect(done().text.match(/^# check_command.*/gm)).toEqual([
      '# check_command: npm run lint:a # it fails already',
      '# check_command: npm run lint:b # it rewrites files',
      '# check_command: staticcheck $ALL # it needs variables from CI',
    ]);
    expect(done().result.left_out).toHaveLength(3);
  });

  test('it writes only cih.yaml, with no path of this machine', () => {
    expect(git(done().repo, 'status', '--porcelain', '--ignored')).toBe('?? cih.yaml');
    expect(done().text).not.toMatch(/ \/\w/);
  });

  test('it does not replace the file, even with --yes', async () => {
    await expect(init(done().repo)).rejects.toThrow('--force');
  });
});

test('with no suite, it names the way out and writes nothing', async () => {
  const repo = newRepo({ Gemfile: '', 'spec/a_spec.rb': '' });
  await expect(init(repo)).rejects.toThrow(/No test runner.*--test-command/s);
  expect(existsSync(join(repo, 'cih.yaml'))).toBe(false);
});
