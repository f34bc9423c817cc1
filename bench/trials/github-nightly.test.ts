import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cacheHome } from '../../system/paths.js';
import { actionsRunner } from '../../test/support/actions-runner.js';
import { mockGitHub } from '../../test/support/github.js';
import { needs } from '../../test/support/needs.js';
import { audit, FIXES } from '../../test/support/project.js';
import { commit, git, remoteOf } from '../../test/support/repo.js';
import { scratch, writeFiles } from '../../test/support/scratch.js';
import { scriptedRun } from '../../test/support/scripted-run.js';

/** GitHub's API for the pull requests of me/shop, which has one from a fork's `cih/nightly`. */
async function mockPulls() {
  const pulls = [{ number: 1, head: 'stranger:cih/nightly', body: 'Not ours.' }];
  const { env } = await mockGitHub(({ pathname, searchParams }, body, method) => {
    if (!pathname.startsWith('/repos/me/shop/pulls')) return undefined;
    if (method === 'GET')
      return { json: pulls.filter(({ head }) => head === (searchParams.get('head') ?? head)) };
    if (method === 'POST') pulls.push({ number: pulls.length + 1, ...JSON.parse(body) });
    const pull = method === 'POST' ? pulls.at(-1) : pulls[Number(pathname.split('/').at(-1)) - 1];
    return { json: Object.assign(pull, JSON.parse(body)) };
  });
  return { pulls, env };
}

test.runIf(needs('bwrap', 'gh', 'jq'))(
  'the nightly example workflow keeps a change through a cancellation, offers it in one pull request, and drops it once declined',
  async () => {
    const run = scriptedRun({
      'high-planner': [{ answer: audit('a') }, { after: ['never'] }, {}],
      ...FIXES,
    });
    const remote = remoteOf(run.repo);
    const { pulls, env } = await mockPulls();
    const config = scratch();
    writeFiles(config, { 'cih/config.yaml': JSON.stringify({ agent_command: run.agentCommand }) });
    const runJob = actionsRunner('cih-nightly.yml', remote, {
      ...env,
      GH_TOKEN: undefined,
      XDG_CACHE_HOME: join(cacheHome(), '..'),
      XDG_CONFIG_HOME: config,
      CIH_SANDBOX_WRITABLE: run.folder,
      GITHUB_REPOSITORY: 'me/shop',
      GITHUB_REPOSITORY_OWNER: 'me',
      GITHUB_REF_NAME: 'main',
    });
    let nights = 0;
    const night = (inputs = {}, cancel?: Promise<unknown>) => {
      const context = {
        ...{ 'github.event_name': 'schedule', 'secrets.ANTHROPIC_API_KEY': '' },
        ...{ 'github.run_id': String(++nights), 'github.run_attempt': '1' },
        ...{ 'inputs.decline': '', ...inputs },
      };
      return runJob('improve', { context, cancel });
    };
    const publish = ({ changed }: Record<string, string>) =>
      runJob('publish', {
        context: { 'needs.improve.outputs.changed': changed, 'github.token': 'dummy' },
      });
    const moveMain = (settings: string): string => {
      const head = commit(run.repo, { 'cih.yaml': settings });
      git(run.repo, 'push', '--quiet', remote, 'main');
      return head;
    };

    const first = await night({}, run.reached('high-planner', 2));
    expect(first.status, first.log).toBe('cancelled');

    const main = moveMain('max_pending: 1\n');
    const second = await night();
    expect(second.status, second.log).toBe('success');
    expect(run.calls('a/executor')).toHaveLength(1);
    const opened = await publish(second.outputs);
    expect(opened.status, opened.log).toBe('success');
    expect(git(remote, 'rev-parse', 'cih/nightly^')).toBe(main);
    expect(second.summary).toMatch(/Fix a.*id `a`, carried.*test_double_again/s);
    const expected = [
      { number: 1, body: 'Not ours.' },
      { number: 2, head: 'me:cih/nightly', base: 'main', body: second.summary },
    ];
    expect(pulls).toMatchObject(expected);

    const tip = git(remote, 'rev-parse', 'cih/nightly');
    git(
      remote,
      'branch',
      '--force',
      'cih/nightly',
      git(remote, 'commit-tree', '-m', 'Old', 'main:'),
    );
    pulls[1].body = 'Out of date.';
    const updated = await publish(second.outputs);
    expect(pulls, updated.log).toMatchObject(expected);
    expect(git(remote, 'rev-parse', 'cih/nightly')).toBe(tip);

    moveMain('convergence_dry_streak: 1\n');
    const why = `--it's "$(wrong)"`;
    const third = await night({ 'inputs.decline': 'a', 'inputs.why': why });
    expect(third.status, third.log).toBe('success');
    expect(run.calls('high-planner').at(-1).input.declined).toEqual([{ title: 'Fix a', why }]);
    expect(await publish(third.outputs)).toMatchObject({ status: 'skipped' });
  },
);
