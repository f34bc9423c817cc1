import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { packageFile } from '../../system/paths.js';

/** Builds an earlier commit of cih with this checkout's packages, in a folder that goes at exit. */
export function buildEarlier(commit: string): { commit: string; folder: string } {
  const folder = mkdtempSync(join(tmpdir(), 'cih-bench-'));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));

  const archive = join(folder, 'source.tar');
  execFileSync('git', ['archive', '--output', archive, commit], { cwd: packageFile() });
  execFileSync('tar', ['-xf', archive], { cwd: folder });
  symlinkSync(packageFile('node_modules'), join(folder, 'node_modules'));
  execFileSync('npm', ['run', '--silent', 'build'], { cwd: folder, stdio: ['ignore', 2, 2] });
  return { commit, folder };
}
