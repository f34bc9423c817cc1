// A reporter for the project's own jest.
const { isAssertion, plan, write } = require('./log.cjs');

const SETUP = require.resolve('./jest-setup.cjs');

function placeOf({ path, context }) {
  return { file: path, project: context.config.displayName?.name ?? '' };
}

function withoutLibraryFrames(text) {
  return text.replace(/\n\s+at .*(node_modules|node:|<anonymous>\)).*/g, '').slice(0, 6000);
}

/** jest puts one heading over every such error, and advice over a syntax error. */
function causeIn(report) {
  const cause = report
    .replace(/^.*Test suite failed to run.*\n\s*/, '')
    .replace(/^.*Jest encountered an unexpected token[\s\S]*?Details:.*\n\s*/, '');
  return withoutLibraryFrames(cause);
}

function outcomeOf({ status, failing, failureMessages, failureDetails }, error) {
  if (status !== 'failed' && !error)
    return { status: status === 'passed' && !failing ? 'passed' : 'skipped' };
  const [first = ''] = failureMessages;
  const [, name, message] = /^(?:(\w+)[^:\n]*: )?(.*)/.exec(first);
  return {
    status: 'failed',
    message: withoutLibraryFrames(failureMessages.join('\n') || error),
    assertion: [failureDetails?.[0], { name, message }].some(isAssertion),
  };
}

module.exports = class Reporter {
  onTestStart(test) {
    write({ kind: 'start', ...placeOf(test) });
    // The flag for set-up files would replace the project's own.
    const { config } = test.context;
    // Before jest 24 there is no such list, and probes then name no test.
    if (plan.probed && config.setupFilesAfterEnv?.includes(SETUP) === false)
      test.context.config = {
        ...config,
        setupFilesAfterEnv: [SETUP, ...config.setupFilesAfterEnv],
      };
  }

  onTestCaseResult() {
    write({ kind: 'progress' });
  }

  onTestResult(test, { testResults, testExecError, failureMessage }) {
    // With tests, this is an error outside them, such as in `afterAll`.
    const error = testExecError ? causeIn(failureMessage || testExecError.message) : '';
    const tests = testResults.map((result) => ({
      name: [...result.ancestorTitles, result.title].join(' > '),
      seconds: (result.duration ?? 0) / 1000,
      ...outcomeOf(result, error),
    }));
    write({ kind: 'done', ...placeOf(test), tests, error: tests.length === 0 ? error : '' });
  }

  onRunComplete() {
    write({ kind: 'end', complaint: '' });
  }
};
