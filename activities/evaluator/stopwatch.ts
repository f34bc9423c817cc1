import { closeSync, openSync, writeSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellWord } from '../../rules/text.js';
import { allow } from '../sandbox/rules.js';
import type { Copy } from './copy.js';
import { commandFor, emptyFolder, launch, type Ran } from './launch.js';

/** A gibibyte, in the blocks of `ulimit`. */
const LARGEST_OUTPUT = 2 ** 21;

/**
 * Runs the candidate alone, with nothing to write to that outlasts the run. It starts on cih's
 * word, once the sandbox stands, and the clock stops at the last line from the shell around it. So
 * neither the candidate nor a late look at the clock can make the time shorter.
 */
export async function runAlone(
  copy: Copy,
  input: string,
): Promise<Ran & { seconds: number; output: string }> {
  const folder = await emptyFolder(copy, 'alone');
  const [stdin, output, gate] = [join(folder, 'in'), join(folder, 'out'), join(folder, 'gate')];
  await copyFile(input, stdin);

  const run = await commandFor(copy, 'run');
  const command = [
    `mkfifo ${shellWord(gate)} && echo && read -r _ < ${shellWord(gate)} || exit 1`,
    `ulimit -f ${LARGEST_OUTPUT} 2>/dev/null`,
    `/bin/sh -c ${shellWord(run)} < ${shellWord(stdin)} > ${shellWord(output)}`,
    'status=$?; echo; exit $status',
  ].join('\n');

  let opened: number | undefined;
  let [start, end] = [0, Number.POSITIVE_INFINITY];
  const onLine = (): void => {
    if (opened !== undefined) {
      end = performance.now();
      return;
    }
    opened = openSync(gate, 'r+');
    start = performance.now();
    writeSync(opened, '\n');
  };

  try {
    const place = { root: copy.candidateRoot, writable: false, caches: join(folder, 'caches') };
    const ran = await launch(copy, {
      ...place,
      command,
      loggedAs: run,
      onLine,
      rules: allow('write', [folder]),
    });
    const seconds = (Math.min(end, performance.now()) - start) / 1000;
    return { ...ran, seconds, output };
  } finally {
    if (opened !== undefined) closeSync(opened);
  }
}
