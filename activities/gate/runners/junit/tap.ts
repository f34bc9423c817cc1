import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { LONGEST_MESSAGE } from '../reported.js';
import type { TestCase } from './parse.js';

const RESULT = /^(not )?ok\b *\d* *(?:- )?(.*?)(?: *(?<!\\)# *(skip|todo|time=).*)?$/i;

/** Reads the Test Anything Protocol. Throws if it has fewer results than its plan. */
export async function readTap(path: string): Promise<TestCase[]> {
  const cases: TestCase[] = [];
  /** By depth of subtest: the last comment, which is how tools name a group. */
  const headings: string[] = [];
  let due: number | null = null;
  let results = 0;
  let failure: TestCase | null = null;
  let inYaml = false;

  for await (const line of createInterface(createReadStream(path))) {
    const text = line.trim();
    const depth = Math.floor(line.search(/\S|$/) / 4);
    const result = inYaml ? null : RESULT.exec(text);
    if (text === '---' || text === '...') {
      inYaml = text === '---';
      if (!inYaml) failure = null;
    } else if (result) {
      const [, not, name = '', directive = ''] = result;
      const status = /skip|todo/i.test(directive) ? 'skipped' : not ? 'failed' : 'passed';
      headings.length = headings[depth] === name ? depth : depth + 1;
      const suites = headings.filter(Boolean);
      const group = suites.join(' > ');
      const test: TestCase = { group, suites, name, file: '', status, message: '', seconds: 0 };
      cases.push(test);
      failure = not ? test : null;
      if (depth === 0) results++;
    } else if (/^1\.\.\d+/.test(line)) {
      due = (due ?? 0) + Number.parseInt(line.slice(3), 10);
    } else if (failure && !text.startsWith('# Subtest')) {
      if (failure.message.length < LONGEST_MESSAGE) failure.message += `${text}\n`;
    } else if (!inYaml && text.startsWith('#')) {
      headings[depth] = text.replace(/^# *(Subtest: *)?/, '');
    }
  }
  if (due === null || results < due) throw new Error('it ends before its plan is met');
  return cases;
}
