import { describe, expect, test } from 'vitest';
import { issueEntry } from '../../../rules/improve/issues.js';
import { trackerIssue } from '../../support/project.js';
import { BLOB, inTurn, READY, verdict } from '../stub-run.js';
import { audit, stubImprove, UNTIL_CONVERGED } from './stubs.js';

const improve = stubImprove();

const [ONE, TWO] = ['1', '2'].map((digit) => digit.repeat(64));
const TWO_AREAS = { planAudits: () => ({ scopes: [ONE, TWO], areas: ['one', 'two'] }) };
const counted = (areas: number) => ({ areas, total: 3, left_in_focus: 3 - areas, map: BLOB });

function inOneFile(...ids: string[]) {
  const found = audit(...ids);
  for (const charter of found.charters) charter.impact_manifest.intended_files = ['lib/all.py'];
  return found;
}

describe.concurrent('audits of several areas', () => {
  test('run side by side, each in its own workspace, and all their charters get teams', async () => {
    const steps = [{ answer: audit('a'), after: ['second'] }, { answer: audit('b') }];
    const run = await improve({ 'high-planner': steps }, {}, TWO_AREAS);
    await run.reached('high-planner', 2);
    run.release('second');

    expect((await run.result()).merged).toBe(2);
    const workspaces = run.calls('high-planner').map(({ request }) => request.workspace.name);
    expect(workspaces.sort()).toEqual(['audit', 'audit-2']);
    expect(run.inputs.recordAudits.map(({ head, read }) => [head === 'base', read])).toEqual([
      [true, [ONE, TWO]],
      [false, []],
    ]);
  });

  test('lose nothing if one fails, whose area stays unread', async () => {
    const invalid = { result: { kind: 'invalid', detail: 'no JSON' } };
    const run = await improve({ 'high-planner': [{ answer: audit('a') }, invalid] }, {}, TWO_AREAS);

    expect((await run.result()).merged).toBe(1);
    expect(run.inputs.recordAudits[0].read).toEqual([run.calls('high-planner')[0].scope]);
    expect(run.view().notes).toContainEqual(expect.stringContaining('failed, so it stays unread'));
  });

  test('keep the run from converging while an area is unread', async () => {
    const recordAudits = inTurn(counted(1), counted(2), counted(3));
    const run = await improve({}, UNTIL_CONVERGED, { recordAudits });

    expect(await run.result()).toMatchObject({
      stopped_reason: 'converged',
      audited: { areas: 3, total: 3 },
    });
    expect(run.view().iterations.map(({ dry }) => dry)).toEqual([false, false, true, true]);
  });

  test('are not counted with audit_scope whole, where an empty answer is dry', async () => {
    const settings = { ...UNTIL_CONVERGED, audit_scope: 'whole' };
    const run = await improve({}, settings, { recordAudits: () => counted(1) });

    expect(await run.result()).toMatchObject({ iterations_run: 2, audited: null });
  });
});

describe.concurrent('charters that share a source file', () => {
  test('run one after another, each on what has landed, while another team is still at work', async () => {
    const found = inOneFile('a', 'b', 'c', 'slow');
    found.charters[3].impact_manifest.intended_files = ['lib/other.py'];
    const run = await improve({ audits: [found], 'slow/planner': { after: ['c/planner'] } });

    expect(await run.result()).toMatchObject({ merged: 4, iterations_run: 1 });
    const bases = ['a', 'b', 'c'].map((id) => run.calls(`${id}/planner`)[0].request.workspace.base);
    expect(bases).toEqual(['base', 'base+a1', 'base+a1+b1']);
    expect(run.teams().deferred).toEqual([]);
  });

  test('do not lose their teams to a later charter while they wait', async () => {
    const found = inOneFile('a', 'b', 'later');
    found.charters[2].impact_manifest.intended_files = ['lib/other.py'];
    const run = await improve({ audits: [found] }, { budget_cap: 2 });

    expect((await run.result()).head).toBe('base+a1+b1');
  });

  test('go on if the one in front fails', async () => {
    const judge = ({ head }) => verdict(head !== 'a1');
    const run = await improve(
      { audits: [inOneFile('a', 'b')] },
      { exec_review_retries: 0 },
      { judge },
    );

    expect((await run.result()).head).toBe('base+b1');
  });

  test('keep their order when the budget ends the run, and are no failures', async () => {
    const run = await improve({ audits: [inOneFile('a', 'b', 'c')] }, { max_unpriced_calls: 6 });

    expect(await run.result()).toMatchObject({ stopped_reason: 'budget_exhausted', merged: 1 });
    expect(run.ledger().flatMap(({ failures }) => failures)).toEqual([]);

    await run.restart({ max_unpriced_calls: 13 });
    expect((await run.result()).head).toBe('base+a1+b1+c1');
  });
});

test.concurrent('an issue enters the ledger before the first audit, and its change says that it fixes it', async () => {
  const entry = issueEntry(trackerIssue(7));
  const charters = [{ ...audit('a').charters[0], opportunity_fp: entry.fp }];
  const prepareRun = () => ({ ...READY, testCommand: 'test', issues: [entry] });
  const run = await improve({ audits: [{ opportunities: [], charters }] }, {}, { prepareRun });

  await run.result();
  expect(run.calls('high-planner')[0].ledger).toEqual([entry]);
  expect(run.inputs.stackChange[0].message).toMatch(/^Resolve issue #7\n\nFixes #7\n\nCih-Proof/);
});
