import { mkdir, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { shellWord } from '../../../../rules/text.js';
import { onPath } from '../../../../system/on-path.js';
import type { Environment } from '../../../process/environment.js';
import type { TestCheckout } from '../runner.js';
import { SUPPORT } from './interpreter.js';

const PROGRAMS = ['python', 'python3', 'pytest', 'py.test', 'coverage', 'uv', 'poetry', 'pdm'];

/** A recipe such as `PYTHONPATH=src pytest` would lose the plugin; these put it back on the path. */
export async function withShims(env: Environment, checkout: TestCheckout): Promise<Environment> {
  const shims = join(checkout.scratch, 'bin');
  await mkdir(shims, { recursive: true });
  const [support, ours] = [SUPPORT, env.PYTHONPATH ?? ''].map(shellWord);

  for (const name of PROGRAMS) {
    const real = await onPath(name, env);
    if (!real) continue;
    const script = [
      '#!/bin/sh',
      `case ":$PYTHONPATH:" in *:${support}:*) ;;`,
      `*) export PYTHONPATH=${support}:"$PYTHONPATH":${ours} ;; esac`,
      `exec ${shellWord(real)} "$@"`,
    ];
    await writeFile(join(shims, name), `${script.join('\n')}\n`, { mode: 0o755 });
  }
  return { ...env, PATH: [shims, env.PATH].join(delimiter) };
}
