// Starts the project's own ava, which takes no reporter, and listens to its workers.
const childProcess = require('node:child_process');
const { realpathSync } = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const threads = require('node:worker_threads');
const { describe, failure, isSelected, plan, write } = require('./log.cjs');

const SETUP = require.resolve('./ava-setup.cjs');
const OUTSIDE_TESTS = ['uncaught-exception', 'unhandled-rejection', 'internal-error'];

/** ava's form of an error differs among its versions. */
function errorFrom(err) {
  const details = (err.formattedDetails ?? err.values ?? []).map(
    ({ label, formatted }) => `${label}\n${formatted}`,
  );
  const text = err.message || err.originalError?.message || err.formattedError || err.formatted;
  const name = err.improperUsage ? 'Error' : (err.name ?? 'Error');
  const thrown = /^(Error thrown in|Rejected promise returned by) test/.test(text ?? '');
  const cause = details[0]?.match(/^(\w*Error)\b/m)?.[1] ?? 'Error';
  const message = [text, ...details].filter(Boolean).join('\n');
  return { name: thrown ? cause : name, message, stack: err.stack };
}

/** Changes the options that a worker is about to get. A file that is not wanted is not loaded. */
function adjust(options) {
  options.failFast = false;
  if (!isSelected(options.file)) options.file = SETUP;
  else if (plan.names && options.match.length === 0)
    options.match = plan.names.map((name) => name.replace(/^!|\\/g, '*'));
}

function follow(worker, file) {
  if (file === SETUP) return;
  const tests = new Map();
  const errors = [];
  const hooks = [];
  write({ kind: 'start', file });

  worker.on('message', ({ ava: { type, title, err, ...event } = {} }) => {
    const test = tests.get(title);
    if (type === 'declared-test') tests.set(title, { name: title, status: 'skipped' });
    else if (type === 'selected-test') test.isDue = !event.skip && !event.todo;
    else if (type === 'hook-failed') hooks.push({ title, error: errorFrom(err) });
    else if (OUTSIDE_TESTS.includes(type)) errors.push(errorFrom(err));
    else if (type === 'test-passed' || type === 'test-failed') {
      const passed = { status: event.knownFailing ? 'skipped' : 'passed' };
      const outcome = type === 'test-failed' ? failure([errorFrom(err)]) : passed;
      Object.assign(test, outcome, { isDue: false, seconds: event.duration / 1000 });
      write({ kind: 'progress' });
    }
  });
  worker.on('error', (error) => errors.push(error));

  worker.on('exit', (code) => {
    // A hook that runs around each test has that test's title in its own.
    const isAround = ({ title }, name) => title.endsWith(` for ${name}`);
    const shared = hooks.filter((hook) => ![...tests.keys()].some((name) => isAround(hook, name)));
    const outcomes = [...tests.values()].map(({ isDue, ...test }) => {
      const failed = [...hooks.filter((hook) => isAround(hook, test.name)), ...shared];
      const causes = failed.map(({ error }) => error);
      if (isDue && causes.length === 0)
        causes.push(errors[0] ?? 'it timed out, or its worker ended before it did');
      const fails = causes.length > 0 && (isDue || test.status === 'passed');
      return fails ? { ...test, ...failure([], causes) } : test;
    });
    if (tests.size + errors.length === 0 && code !== 0) errors.push('it did not declare any test');
    write({ kind: 'done', file, tests: outcomes, error: errors.map(describe).join('\n') });
  });
}

const withSetup = (options) =>
  plan.probed ? { ...options, execArgv: [...options.execArgv, '--require', SETUP] } : options;

threads.Worker = class extends threads.Worker {
  constructor(path, given) {
    const options = given?.workerData?.options;
    if (options?.file) adjust(options);
    super(path, options?.file ? withSetup(given) : given);
    if (options?.file) follow(this, options.file);
  }
};

const { fork } = childProcess;
childProcess.fork = (path, args, given) => {
  const child = fork(path, args, given?.execArgv ? withSetup(given) : given);
  const { send } = child;
  child.send = (message, ...rest) => {
    if (message?.ava?.type === 'options') {
      adjust(message.ava.options);
      follow(child, message.ava.options.file);
    }
    return send.call(child, message, ...rest);
  };
  return child;
};
syncBuiltinESMExports();
process.on('exit', () => write({ kind: 'end', complaint: '' }));

const home = realpathSync(process.argv[2]);
const { bin } = require(join(home, 'package.json'));
const program = join(home, bin.ava ?? bin);
process.argv.splice(1, 2, program);
import(pathToFileURL(program).href);
