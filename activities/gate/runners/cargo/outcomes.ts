import { relative, resolve } from 'node:path';
import type { Outcomes, TestOutcome } from '../../../../rules/gate/outcomes.js';
import { readOrEmpty } from '../../../../system/files.js';
import { testsIn } from '../../syntax/inline-tests.js';
import { parse } from '../../syntax/parse.js';
import { readable, withDistinctIds } from '../reported.js';
import { placesOf } from './ids.js';
import type { Session, Setting } from './session.js';
import type { Target } from './workspace.js';

/** What a probe gives as its caller in any doctest, since nothing tells them apart. */
export const IN_A_DOCTEST = 'rust_out';

const PANIC = /^thread '.*' (?:\(\d+\) )?panicked at (.+):(\d+):(\d+):\n/m;

/** The panic comes first, without the thread's number, which differs from run to run. */
function messageOf(output: string): string {
  const text = output.replace(/^(note: run with `RUST_BACKTRACE|stack backtrace:)[\s\S]*/m, '');
  const panic = PANIC.exec(text);
  if (!panic) return text;
  const [before, after] = [text.slice(0, panic.index), text.slice(panic.index + panic[0].length)];
  return `${after.trim()}\nat ${panic[1]}:${panic[2]}\n${before}`;
}

/** Whether it panicked in a macro of test code, as opposed to the source, an index or an `unwrap`. */
async function failedOnAssertion(
  output: string,
  target: Target,
  { workspace, checkout }: Setting,
): Promise<boolean> {
  if (/^note: (test did not panic|panic did not contain)/m.test(output)) return true;
  const [, path = '', line, column] = PANIC.exec(output) ?? [];
  if (target.kind === 'doc') return messageOf(output).startsWith('assertion');
  const file = relative(checkout.root, resolve(workspace.root, path));
  const module = target.modules.find((one) => one.file === file);
  if (!module) return false;

  const text = readOrEmpty(resolve(checkout.root, file));
  const code = [...(text.split('\n')[Number(line) - 1] ?? '')].slice(Number(column) - 1).join('');
  if (!/^([\w:]+!|unwrap_err|expect_err)/.test(code)) return false;
  const parsed = module.isForTests ? null : await parse(file, text);
  const holdsIt = (node: { line: number; endLine: number }): boolean =>
    node.line <= Number(line) && Number(line) <= node.endLine;
  return parsed ? testsIn(parsed).some(holdsIt) : true;
}

/** With the ids of the tests that each caller of a probe stands for. */
export async function outcomesOf(
  { progress }: Session,
  setting: Setting,
): Promise<Outcomes & { callers: [caller: string, id: string][] }> {
  const { workspace, checkout } = setting;
  const found: TestOutcome[] = [];
  const callers: string[][] = [];
  const failures = new Map<string, string>();
  let complaint: string | undefined;

  for (const target of workspace.targets) {
    const { tests, programs = [], failure, complaint: own } = progress.get(target) ?? {};
    const places = placesOf(target, [...(tests?.keys() ?? [])].sort(), workspace, checkout.root);
    for (const [name, place] of places) {
      const { status = 'failed', output = '', seconds } = tests?.get(name) ?? {};
      const isDoctest = target.kind === 'doc';
      found.push({
        ...{ ...place, status, seconds },
        runs: isDoctest && place.file.endsWith('.rs') ? 'apart' : 'concurrently',
        message: status === 'passed' ? undefined : readable(messageOf(output), checkout),
        assertion: status === 'failed' && (await failedOnAssertion(output, target, setting)),
      });
      callers.push(isDoctest ? [IN_A_DOCTEST] : programs.map((one) => `${one} ${name || 'main'}`));
    }
    if (own) complaint ??= readable(own, checkout);
    if (failure === undefined) continue;
    const mayHoldTests = target.kind === 'doc' ? /```|~~~/ : /test/;
    const files = target.modules.flatMap(({ file, text, path, pages }) => [
      ...(path.length === 0 || mayHoldTests.test(text) ? [file] : []),
      ...(target.kind === 'doc' ? pages : []),
    ]);
    for (const file of files) failures.set(file, readable(failure, checkout));
  }

  const tests = withDistinctIds(found);
  const modules = workspace.targets.flatMap(({ modules }) => modules);
  const source = new Set(modules.flatMap(({ file, isForTests }) => (isForTests ? [] : file)));
  const pages = tests.filter(({ file }) => !file.endsWith('.rs'));
  return {
    tests,
    loadFailures: [...failures].map(([path, message]) => ({ path, message })),
    testFiles: [...new Set([...modules, ...pages].map(({ file }) => file))].filter(
      (file) => !source.has(file),
    ),
    complaint,
    callers: tests.flatMap(({ id }, at) =>
      (callers[at] ?? []).map((caller): [string, string] => [caller, id]),
    ),
  };
}
