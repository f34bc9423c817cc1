// Loaded by the project's own vitest. It writes the log that run-log.ts reads, and uses only
// the task tree, which has kept its shape across vitest's major versions.
import { appendFileSync } from 'node:fs';

const ENDED = ['pass', 'fail', 'skip', 'todo'];

// Tests inherit this process's environment, and must not write to the log.
const LOG = process.env.CIH_JOURNAL;
delete process.env.CIH_JOURNAL;

function write(entry) {
  appendFileSync(LOG, `${JSON.stringify({ ...entry, at: performance.now() })}\n`);
}

function describe(errors) {
  return errors
    .map((error) => {
      const summary = `${error?.name ?? 'Error'}: ${error?.message ?? error}`;
      const frames = String(error?.stack ?? '').match(/^\s+at (?!.*node_modules).*$/gm) ?? [];
      return [summary, error?.diff, ...frames.slice(0, 5)].filter(Boolean).join('\n');
    })
    .join('\n')
    .slice(0, 6000);
}

/** A hook that fails is charged to its suite, whose tests are then shown as passed or skipped. */
function testsIn(suite, names, inherited) {
  const hookErrors = [...inherited, ...(suite.result?.errors ?? [])];
  return suite.tasks.flatMap((task) => {
    const path = [...names, task.name];
    if (task.tasks) return testsIn(task, path, hookErrors);

    const state = task.result?.state;
    const failed = state === 'fail' || (hookErrors.length > 0 && task.mode !== 'todo');
    const errors = [...(task.result?.errors ?? []), ...hookErrors];
    return {
      name: path.join(' > '),
      status: failed ? 'failed' : state === 'pass' && !task.fails ? 'passed' : 'skipped',
      message: failed ? describe(errors) : task.result?.note,
    };
  });
}

function hasEnded(task) {
  if (task.tasks) return ENDED.includes(task.result?.state);
  return task.result?.state !== 'run';
}

export default class Reporter {
  started = new Set();
  reported = new Set();

  onInit(vitest) {
    this.state = vitest.state;
    // Before version 3, this is the only call that a run without files makes.
    this.onPathsCollected([]);
  }

  onPathsCollected(files = []) {
    write({ kind: 'planned', files });
  }

  onTestRunStart(specifications) {
    this.onPathsCollected(specifications.map(({ moduleId }) => moduleId));
  }

  onTestModuleQueued(module) {
    this.start(module.task);
  }

  onCollected(files = []) {
    for (const file of files) this.start(file);
  }

  onTaskUpdate(updates) {
    write({ kind: 'progress' });
    for (const [id] of updates) {
      const task = this.state.idMap.get(id);
      if (task?.filepath && hasEnded(task)) this.report(task);
    }
  }

  onTestRunEnd(_modules, errors) {
    this.onFinished(undefined, errors);
  }

  onFinished(_files, errors = []) {
    for (const file of this.state.getFiles()) {
      if (hasEnded(file) || file.mode === 'skip') this.report(file);
    }
    write({ kind: 'end', complaint: describe(errors) });
  }

  start(file) {
    if (this.started.has(file.id)) return;
    this.started.add(file.id);
    write({ kind: 'start', file: file.filepath, project: file.projectName ?? '' });
  }

  report(file) {
    if (this.reported.has(file.id)) return;
    this.start(file);
    this.reported.add(file.id);
    const tests = testsIn(file, [], []);
    const error = tests.length === 0 ? describe(file.result?.errors ?? []) : '';
    write({ kind: 'done', file: file.filepath, project: file.projectName ?? '', tests, error });
  }
}
