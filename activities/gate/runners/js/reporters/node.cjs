// Loaded into the process of each of node:test's files. A reporter would hear of a file only after
// those before it had ended, and would name a helper as the file of the tests that it declares.
const { createHook } = require('node:async_hooks');
const { resolve } = require('node:path');

/** A file with such a name and no tests is a test itself. Any other is a helper. */
const TEST_NAME = /([._-](test|spec)|\/test(-[^/]*)?)\.\w+$/;

const isHook = (test) => test.constructor.name === 'TestHook';
const isSuite = (test) => test.constructor.name === 'Suite';
const isOver = (test) => Boolean(test.endTime);
const causeOf = ({ error }) => (error?.code === 'ERR_TEST_FAILURE' && error.cause) || error;

/** Itself first, and without the root. */
function lineOf(test) {
  return test.parent ? [test, ...lineOf(test.parent)] : [];
}

function nameOf(test) {
  const names = lineOf(test).map(({ name }) => name);
  return names.reverse().join(' > ');
}

function follow({ plan, write, describe, failure, setCaller }, file) {
  const all = [];
  const started = new Set();
  let current = null;
  const uncaught = [];

  /** A test's subtests are known only once it runs. */
  function isWanted(test) {
    const name = nameOf(test).trim();
    const isRelated = (one) => one === name || one.startsWith(`${name} > `);
    const isInTest = lineOf(test.parent).some((parent) => !isSuite(parent));
    return !plan.names || isInTest || plan.names.some(isRelated);
  }

  function watch(test) {
    const { run, runInAsyncScope } = test;
    test.run = function (...args) {
      if (this.parent && !isSuite(this) && !isWanted(this))
        Object.assign(this, { skipped: true, fn() {} });
      write({ kind: 'progress' });
      return run.apply(this, args);
    };
    test.runInAsyncScope = function (...args) {
      current = this.parent && !isSuite(this) ? this : null;
      if (current) started.add(current);
      return runInAsyncScope.apply(this, args);
    };
  }

  // node:test has no other way to reach its tests.
  createHook({
    init(_id, type, _trigger, test) {
      if (type !== 'Test') return;
      all.push(test);
      watch(test);
    },
  }).enable();

  const anyTest = [file];
  const callers = new WeakMap();
  setCaller(() => {
    if (!current) return null;
    for (const test of started) if (isOver(test)) started.delete(test);
    const running = [...started];
    const last = running.at(-1);
    if (running.some((test) => !lineOf(last).includes(test))) return anyTest;
    if (last && !callers.has(last)) callers.set(last, [file, nameOf(last)]);
    return callers.get(last);
  });

  function outcomeOf(test) {
    const around = lineOf(test).slice(1);
    if (
      [test, ...around].some(
        ({ skipped, isTodo, expectFailure }) => skipped || isTodo || expectFailure,
      )
    )
      return { status: 'skipped' };
    const hookErrors = around
      .filter(({ error }) => error?.failureType === 'hookFailed')
      .map(causeOf);
    // Subtests have outcomes of their own.
    const passed = test.passed || test.error?.failureType === 'subtestsFailed';
    if (passed && hookErrors.length === 0) return { status: 'passed' };
    const own = test.error?.failureType !== 'cancelledByParent' && causeOf(test);
    if (own || hookErrors.length > 0) return failure(own ? [own] : [], hookErrors);
    return failure([], [causeOf(test) ?? 'the process ended before the test did']);
  }

  function report(exitCode) {
    const declared = all.filter((test) => test.parent && !test.filtered);
    const tests = declared
      .filter((test) => !isSuite(test))
      .map((test) => ({
        name: nameOf(test),
        seconds: test.endTime && test.startTime ? Number(test.endTime - test.startTime) / 1e9 : 0,
        ...outcomeOf(test),
      }));
    // After these errors, the rest of the file or of the suite was not declared.
    const charged = new Set(declared.map(causeOf));
    const errors = [
      ...uncaught.filter((error) => !charged.has(error)),
      ...declared
        .filter((test) => isSuite(test) && test.error?.failureType === 'testCodeFailure')
        .map(causeOf),
    ];
    if (exitCode !== 0 && errors.length === 0 && !tests.some(({ status }) => status === 'failed'))
      errors.push(
        all.filter(isHook).map(causeOf).find(Boolean) ?? `the process exits with ${exitCode}`,
      );
    if (tests.length + errors.length === 0 && declared.length === 0 && TEST_NAME.test(file))
      tests.push({ name: 'the whole file', status: 'passed' });
    write({ kind: 'done', file, tests, error: errors.map(describe).join('\n') });
  }

  process.on('uncaughtExceptionMonitor', (error) => {
    uncaught.push(error);
  });
  process.on('exit', report);
  write({ kind: 'start', file });
}

if (process.env.NODE_TEST_CONTEXT && process.env.CIH_JOURNAL) {
  const log = require('./log.cjs');
  const file = resolve(process.argv[1]);
  if (!log.isSelected(file)) process.exit(0);
  follow(log, file);
}
