// Shared by the files that the project's own tools load. It writes the log that run-log.ts reads.
const { appendFileSync, readFileSync } = require('node:fs');
const { inspect } = require('node:util');

// Tests inherit this process's environment, and must not write to the log.
const LOG = process.env.CIH_JOURNAL;
delete process.env.CIH_JOURNAL;

// Tests may fake the clock.
const { hrtime } = process;

/** The `Plan` of suite.ts. Null in a process that a test started. */
const plan = LOG ? JSON.parse(readFileSync(`${LOG}.plan`, 'utf8')) : null;

function write(entry) {
  const [seconds, nanoseconds] = hrtime();
  appendFileSync(LOG, `${JSON.stringify({ ...entry, at: seconds + nanoseconds / 1e9 })}\n`);
}

function isSelected(file) {
  return !plan.finished.includes(file) && (plan.files.length === 0 || plan.files.includes(file));
}

function describe(error) {
  if (typeof error?.message !== 'string') return inspect(error).slice(0, 6000);
  const stack = String(error.stack ?? '').replaceAll('file://', '');
  const frames = stack.match(/^\s+at (?!.*(node_modules|node:|<anonymous>\)$)).*$/gm) ?? [];
  // The place of a syntax error comes before its message.
  const place = /^\S+:\d+$/m.exec(stack.split('\n', 1)[0]);
  return [`${error.name ?? 'Error'}: ${error.message}`, error.diff, place, ...frames.slice(0, 5)]
    .filter(Boolean)
    .join('\n')
    .slice(0, 6000);
}

/** Some libraries, such as supertest, throw a plain Error that only its words tell apart. */
function isAssertion(error) {
  return (
    /Assertion/.test(error?.name) ||
    error?.code === 'ERR_ASSERTION' ||
    Boolean(error?.matcherResult || error?.diff) ||
    /^(\W\[\d+m)?(expect(ed |\(|\.)|Snapshot .* mismatched)/i.test(error?.message)
  );
}

/** A test's outcome, from its own errors and those of the hooks around it. */
function failure(errors, hookErrors = []) {
  return {
    status: 'failed',
    message: [...errors, ...hookErrors].map(describe).join('\n'),
    assertion: isAssertion(errors[0]),
  };
}

/** Tells probes which test is running. Without a name, it may be any of the file's. */
function setCaller(running) {
  let last = [];
  let text = '';
  process[Symbol.for('cih.caller')] = () => {
    const test = running();
    if (!test) return '';
    if (test !== last) [last, text] = [test, JSON.stringify(test)];
    return text;
  };
}

module.exports = { plan, write, isSelected, describe, isAssertion, failure, setCaller };
