import { execFileSync } from 'node:child_process';
import { packageFile } from '../../system/paths.js';

/** Builds dist/, unless it is up to date. */
export function build() {
  execFileSync(process.execPath, [packageFile('scripts', 'build.mjs')], {
    stdio: ['ignore', 2, 2],
  });
}
