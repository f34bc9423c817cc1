import { createReadStream } from 'node:fs';
import sax from 'sax';
import type { TestStatus } from '../../../../rules/gate/outcomes.js';
import { LONGEST_MESSAGE } from '../reported.js';

export interface TestCase {
  /** The class, or else the suite. */
  group: string;
  /** The suites around it, outermost first. */
  suites: string[];
  name: string;
  /** The file, if the report gives one. */
  file: string;
  status: TestStatus;
  message: string;
  seconds: number;
}

const NOT_RUN = /^(notrun|skipped|disabled|ignored)$/i;

/** Streams the test cases out of a report. Throws if it is cut short or is not XML. */
export async function readReport(path: string): Promise<TestCase[]> {
  const cases: TestCase[] = [];
  const suites: Record<string, string>[] = [];
  let current: TestCase | null = null;
  let inFailure = false;

  const parser = sax.parser(true);
  parser.onerror = (error) => {
    // Tools copy a test's output into the report with little care, and that costs no result.
    if (!/^(Invalid character entity|Max buffer length)/.test(error.message)) throw error;
    parser.resume();
  };
  parser.onopentag = ({ name, attributes }) => {
    const given = attributes as Record<string, string>;
    // Node's reporter escapes quotes twice.
    for (const key of ['name', 'message'])
      if (given[key]) given[key] = given[key].replaceAll('&quot;', '"');
    if (name === 'testsuite') suites.push(given);
    if (name === 'testcase') {
      current = {
        group: given.classname || suites.at(-1)?.name || '',
        suites: suites.map((suite) => suite.name ?? ''),
        name: given.name ?? '',
        file: given.file ?? suites.at(-1)?.file ?? '',
        status: NOT_RUN.test(given.status ?? '') ? 'skipped' : 'passed',
        message: '',
        seconds: Number(given.time) || 0,
      };
      cases.push(current);
    }
    if (!current) return;
    if (name === 'skipped' && current.status === 'passed') {
      current.status = 'skipped';
      current.message = (given.message ?? '').slice(0, 300);
    }
    if (name === 'failure' || name === 'error') {
      if (current.status === 'skipped') current.message = '';
      current.status = 'failed';
      current.message ||= `${(given.message ?? given.type ?? '').slice(0, LONGEST_MESSAGE)}\n`;
      inFailure = true;
    }
  };
  parser.ontext = parser.oncdata = (text) => {
    if (!current || !inFailure || current.message.length >= LONGEST_MESSAGE) return;
    current.message += text.slice(0, LONGEST_MESSAGE);
  };
  parser.onclosetag = (name) => {
    if (name === 'testsuite') suites.pop();
    if (name === 'testcase') current = null;
    if (name === 'failure' || name === 'error') inFailure = false;
  };

  for await (const chunk of createReadStream(path, 'utf8')) parser.write(chunk);
  parser.close();
  // A slice of a string keeps all of it alive, and here that is a whole chunk of the file.
  return structuredClone(cases);
}
