import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { chmod, mkdir, symlink } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { shellWord } from '../../rules/text.js';
import { withLock } from '../../state/lock.js';
import { writeAtomically } from '../../system/files.js';
import { cacheHome } from '../../system/paths.js';
import { NO_NEWS } from '../../workers/server/process.js';
import { findTemporal } from '../../workers/server/program.js';

const WRAPPERS = join(cacheHome(), 'tests', 'temporal');
const LOADERS = ['/lib64/ld-linux-x86-64.so.2', '/lib/ld-linux-aarch64.so.1'];

/** The tests' servers live for seconds and share the cores. */
const GO_SETTINGS = 'GOGC=400 GOMAXPROCS=1';

/** With a program that lacks the flag, cih would start each server twice. */
const DROP_NO_NEWS = `for arg; do shift; [ "$arg" = ${NO_NEWS} ] || set -- "$@" "$arg"; done`;

/**
 * Returns a folder for PATH whose `temporal` runs the given program with less CPU. At each start the
 * server hashes its own executable, which takes over a second for conda-forge's build. When it is
 * started through the dynamic loader, it hashes only that.
 */
async function wrap(program: string) {
  const loader = LOADERS.find((file) => spawnSync(file, [program, '--version']).status === 0);
  const help = spawnSync(program, ['server', 'start-dev', '--help']).stdout;
  const preamble = `export ${GO_SETTINGS}\n${help.includes(NO_NEWS) ? '' : DROP_NO_NEWS}`;
  const key = createHash('sha256').update([program, loader, preamble].join()).digest('hex');
  const folder = join(WRAPPERS, key.slice(0, 12));
  const wrapper = join(folder, 'temporal');
  // Through this link, `ps` still shows the server as `temporal`.
  const link = join(folder, 'loader', 'temporal');
  const command = (loader ? [link, program] : [program]).map(shellWord).join(' ');

  await withLock(`${folder}.lock`, async () => {
    await mkdir(join(folder, 'loader'), { recursive: true });
    if (loader && !existsSync(link)) await symlink(loader, link);
    if (!existsSync(wrapper)) {
      await writeAtomically(wrapper, `#!/bin/sh\n${preamble}\nexec ${command} "$@"\n`);
    }
    await chmod(wrapper, 0o755);
  });
  return folder;
}

export default async function setUp() {
  const program = await findTemporal(console.error);
  // Several projects use this set-up.
  if (program.startsWith(WRAPPERS)) return;
  process.env.PATH = [await wrap(program), process.env.PATH].join(delimiter);
}
