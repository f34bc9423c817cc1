// Loaded by the project's own jest. It writes the log that run-log.ts reads.
const { appendFileSync } = require('node:fs');

// Tests inherit this process's environment, and must not write to the log.
const LOG = process.env.CIH_JOURNAL;
delete process.env.CIH_JOURNAL;

function write(entry) {
  appendFileSync(LOG, `${JSON.stringify({ ...entry, at: performance.now() })}\n`);
}

function placeOf({ path, context }) {
  return { file: path, project: context.config.displayName?.name ?? '' };
}

function withoutLibraryFrames(text) {
  return text.replace(/\n\s+at .*(node_modules|node:|<anonymous>\)).*/g, '').slice(0, 6000);
}

module.exports = class Reporter {
  onTestStart(test) {
    write({ kind: 'start', ...placeOf(test) });
  }

  onTestCaseResult() {
    write({ kind: 'progress' });
  }

  onTestResult(test, { testResults, testExecError, failureMessage }) {
    // With tests, this is an error outside them, such as in `afterAll`.
    const error = testExecError
      ? withoutLibraryFrames(failureMessage || testExecError.message)
      : '';
    const tests = testResults.map((result) => {
      const failed = result.status === 'failed' || error !== '';
      const passed = result.status === 'passed' && !result.failing;
      return {
        name: [...result.ancestorTitles, result.title].join(' > '),
        status: failed ? 'failed' : passed ? 'passed' : 'skipped',
        message: failed
          ? withoutLibraryFrames(result.failureMessages.join('\n') || error)
          : undefined,
      };
    });
    write({ kind: 'done', ...placeOf(test), tests, error: tests.length === 0 ? error : '' });
  }

  onRunComplete() {
    write({ kind: 'end', complaint: '' });
  }
};
