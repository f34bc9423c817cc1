import { closeSync, openSync, writeSync } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { shellWord } from '../../rules/text.js';
import { allow } from '../sandbox/rules.js';
import type { Copy } from './copy.js';
import { commandFor, emptyFolder, type LaunchResult, launch } from './launch.js';

/** A gibibyte, in the blocks of `ulimit`. */
const LARGEST_OUTPUT = 2 ** 21;

/**
 * Runs the candidate alone, with nothing to write to that outlasts the run. It waits on a FIFO until
 * the sandbox is up and the clock has started, and the clock stops at the wrapping shell's last
 * line. So neither the candidate nor a delay in cih can make the time shorter.
 */
export async function runTimed(
  copy: Copy,
  input: string,
): Promise<LaunchResult & { seconds: number; output: string }> {
  const folder = await emptyFolder(copy, 'alone');
  const [stdin, output, fifo] = [join(folder, 'in'), join(folder, 'out'), join(folder, 'gate')];
  await copyFile(input, stdin);

  const run = await commandFor(copy, 'run');
  const command = [
    `mkfifo ${shellWord(fifo)} && echo && read -r _ < ${shellWord(fifo)} || exit 1`,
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
    opened = openSync(fifo, 'r+');
    start = performance.now();
    writeSync(opened, '\n');
  };

  try {
    const place = { root: copy.candidateRoot, writable: false, caches: join(folder, 'caches') };
    const rules = allow('write', [folder]);
    const ran = await launch(copy, { ...place, rules, command, loggedAs: run, onLine });
    const seconds = (Math.min(end, performance.now()) - start) / 1000;
    return { ...ran, seconds, output };
  } finally {
    if (opened !== undefined) closeSync(opened);
  }
}
