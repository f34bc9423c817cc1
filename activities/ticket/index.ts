import { clip } from '../../rules/text.js';
import { type Attempts, onRun, onSuite } from '../attempt.js';
import type { Scope } from '../process/scope.js';
import { applyChange } from './apply.js';
import { type CommitRange, followCheckout, inspectChange } from './change.js';
import { compileCheck } from './compile.js';
import { prepareTicket } from './prepare.js';
import { consultSources } from './sources.js';

/** As `applyChange`, in a size that fits workflow history. */
async function apply(range: CommitRange, scope: Scope) {
  const result = await applyChange(range, scope);
  return result.kind === 'applied'
    ? { kind: result.kind, files: result.files.length }
    : { kind: result.kind, reason: clip(result.reason, 8000) };
}

export function ticketActivities(attempts: Attempts) {
  return {
    prepareTicket: attempts.claiming((run) => onRun(run, 'prepare', 'costly'), prepareTicket),
    consultSources: attempts.claiming(({ run }) => onRun(run, 'sources', 'costly'), consultSources),
    followCheckout: attempts.claiming(({ run }) => onRun(run, 'follow'), followCheckout),
    inspectChange: attempts.plain(inspectChange, ({ project }) => project.stateDir),
    compileCheck: attempts.claiming(onSuite, compileCheck),
    applyChange: attempts.claiming(
      ({ project }) => ({ stateDir: project.stateDir, name: 'apply' }),
      apply,
    ),
  };
}
