// Loaded by the project's own mocha, before any test file. It takes the reporter's place.
const { resolve } = require('node:path');
const { describe, failure, isSelected, plan, setCaller, write } = require('./log.cjs');

const loaded = require(require.resolve('mocha', { paths: [process.cwd()] }));
const { prototype } = loaded.default ?? loaded;

/** What a file can add to the root suite. */
const LISTS = 'suites tests _onlySuites _onlyTests _beforeAll _beforeEach _afterEach _afterAll';

/**
 * Every file loads, wanted or not, since it may set the others up. Returns a function to call when
 * it has, with any error: that fails this file alone.
 */
function startLoading(mocha, name) {
  const file = resolve(name);
  const { suite } = mocha;
  const before = LISTS.split(' ').map((list) => [list, suite[list]?.slice()]);
  mocha.files = plan.broken.includes(file) ? [] : [name];
  write({ kind: 'start', file });
  return (...errors) => {
    if (errors.length > 0) {
      Object.assign(suite, Object.fromEntries(before));
      // The interface would put later files inside the `describe` that threw.
      mocha.ui(mocha.options.ui);
    }
    const fails = errors.length > 0 && isSelected(file);
    write(
      fails
        ? { kind: 'done', file, tests: [], error: describe(errors[0]) }
        : { kind: 'pause', file },
    );
  };
}

const { loadFiles, loadFilesAsync, run } = prototype;

function loadEach(done) {
  const { files } = this;
  for (const file of files) {
    const ended = startLoading(this, file);
    try {
      loadFiles.call(this);
      ended();
    } catch (error) {
      ended(error);
    }
  }
  this.files = files;
  done?.();
}

async function loadEachAsync(...args) {
  const { files } = this;
  for (const file of files) {
    const ended = startLoading(this, file);
    await loadFilesAsync.apply(this, args).then(() => ended(), ended);
  }
  this.files = files;
}

function nameOf({ title, parent }) {
  return parent && !parent.root ? `${nameOf(parent)} > ${title}` : title;
}

/** A test at the root, or a suite there: mocha runs each in one go. */
function unitOf(runnable) {
  return runnable.parent?.root === false ? unitOf(runnable.parent) : runnable;
}

function fileOf(runnable) {
  return resolve(unitOf(runnable).file ?? runnable.file ?? '');
}

/** Takes out the tests that are not wanted, and returns the others. */
function select(suite) {
  suite._bail = false;
  suite.tests = suite.tests.filter(
    (test) => isSelected(fileOf(test)) && (plan.names?.includes(nameOf(test).trim()) ?? true),
  );
  return [...suite.tests, ...suite.suites.flatMap(select)];
}

class Reporter {
  /** The tests of each file that is not reported yet. */
  files = new Map();
  /** The last suite of each file. */
  lastSuites = new Map();
  /** By test, and for a hook by its suite. */
  errors = new Map();
  complaints = [];

  constructor(runner) {
    const callers = new WeakMap();
    setCaller(() => callers.get(runner.currentRunnable));
    // By the start, mocha has dropped the tests that an `.only` leaves out.
    this.add(select(runner.suite));
    runner.on('start', () => this.start(runner.suite));
    runner.on('suite', (suite) => this.enter(suite));
    runner.on('suite end', (suite) => this.leave(suite));
    runner.on('test', (test) => {
      callers.set(test, [fileOf(test), nameOf(test)]);
      this.enter(test);
    });
    runner.on('test end', (test) => {
      write({ kind: 'progress' });
      this.pause(test);
    });
    runner.on('fail', (runnable, error) => this.fail(runnable, error));
    runner.on('end', () => this.end(runner));
  }

  add(tests) {
    for (const test of tests) {
      const file = fileOf(test);
      this.files.set(file, (this.files.get(file) ?? new Set()).add(test));
    }
  }

  start(root) {
    // With `--delay`, tests are defined only now.
    this.add(select(root));
    for (const suite of root.suites) this.lastSuites.set(fileOf(suite), suite);
    write({ kind: 'planned', files: [...this.files.keys()] });
  }

  enter(unit) {
    if (!unit.parent?.root || !this.files.has(fileOf(unit))) return;
    this.pause(this.running);
    this.running = unit;
    write({ kind: 'start', file: fileOf(unit) });
  }

  pause(unit) {
    if (!unit || unit !== this.running) return;
    this.running = undefined;
    write({ kind: 'pause', file: fileOf(unit) });
  }

  leave(suite) {
    this.pause(suite);
    if (this.lastSuites.get(fileOf(suite)) === suite) this.report(fileOf(suite));
  }

  fail(runnable, error) {
    const isOpen = runnable.parent && this.files.has(fileOf(runnable));
    const ofRoot = runnable.type === 'hook' && runnable.parent?.root;
    if (ofRoot ? runnable.title.startsWith('"after all"') : !isOpen)
      this.complaints.push(describe(error));
    else {
      const owner = runnable.type === 'hook' ? runnable.parent : runnable;
      this.errors.set(owner, [...(this.errors.get(owner) ?? []), error]);
    }
  }

  outcomeOf(test) {
    const hookErrors = [];
    for (let suite = test.parent; suite; suite = suite.parent)
      hookErrors.push(...(this.errors.get(suite) ?? []));
    const errors = this.errors.get(test) ?? [];
    if (errors.length + hookErrors.length > 0) return failure(errors, hookErrors);
    return { status: test.state === 'passed' ? 'passed' : 'skipped' };
  }

  report(file) {
    if (!this.files.has(file)) return;
    const tests = [...this.files.get(file)].map((test) => ({
      name: nameOf(test),
      seconds: (test.duration ?? 0) / 1000,
      ...this.outcomeOf(test),
    }));
    this.files.delete(file);
    write({ kind: 'start', file });
    write({ kind: 'done', file, tests, error: '' });
  }

  end(runner) {
    this.pause(this.running);
    // After an uncaught error mocha may give up. The files that it did not reach are run again.
    const isReached = (test) => !runner._abort || test.state || test.pending;
    for (const [file, tests] of this.files) if ([...tests].some(isReached)) this.report(file);
    write({ kind: 'end', complaint: this.complaints.join('\n') });
  }
}

function runReported(...args) {
  this._reporter = Reporter;
  try {
    return run.apply(this, args);
  } finally {
    // A test may start a mocha of its own.
    Object.assign(prototype, { loadFiles, loadFilesAsync, run });
  }
}

if (plan) {
  setCaller(() => null);
  Object.assign(prototype, {
    loadFiles: loadEach,
    loadFilesAsync: loadEachAsync,
    run: runReported,
  });
}
