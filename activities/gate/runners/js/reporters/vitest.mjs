// A reporter for the project's own vitest. It uses only the task tree, which has kept its shape
// across vitest's major versions.
import { fileURLToPath } from 'node:url';
import log from './log.cjs';

const { describe, failure, isSelected, plan, write } = log;

const ENDED = ['pass', 'fail', 'skip', 'todo'];
const SETUP = fileURLToPath(new URL('vitest-setup.mjs', import.meta.url));

/** A hook that fails is charged to its suite, whose tests are then shown as passed or skipped. */
function testsIn(suite, names, inherited) {
  const hookErrors = [...inherited, ...(suite.result?.errors ?? [])];
  return suite.tasks.flatMap((task) => {
    const path = [...names, task.name];
    if (task.tasks) return testsIn(task, path, hookErrors);

    const state = task.result?.state;
    const failed = state === 'fail' || (hookErrors.length > 0 && task.mode !== 'todo');
    const status = state === 'pass' && !task.fails ? 'passed' : 'skipped';
    return {
      name: path.join(' > '),
      seconds: (task.result?.duration ?? 0) / 1000,
      ...(failed
        ? failure(task.result?.errors ?? [], hookErrors)
        : { status, message: task.result?.note }),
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

    const runFiles = vitest.runFiles?.bind(vitest);
    vitest.runFiles = async (all, ...rest) => {
      // There is no flag that adds a set-up file.
      for (const { config } of plan.probed ? (vitest.projects ?? [vitest]) : [])
        if (!config.browser?.enabled) config.setupFiles = [SETUP, ...config.setupFiles];
      // vitest takes a file's name as a filter, beside those of the script.
      const files = all.filter((file) => isSelected(file.moduleId ?? file[1] ?? file));
      const result = await runFiles(files, ...rest);
      if (!plan.repeat) return result;

      write({ kind: 'again' });
      this.started.clear();
      this.reported.clear();
      for (const file of this.state.getFiles()) file.result = undefined;
      return runFiles(files, ...rest);
    };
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
    write({ kind: 'end', complaint: errors.map(describe).join('\n') });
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
    const error = tests.length === 0 ? (file.result?.errors ?? []).map(describe).join('\n') : '';
    write({ kind: 'done', file: file.filepath, project: file.projectName ?? '', tests, error });
  }
}
