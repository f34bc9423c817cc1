import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageFile } from '../../system/paths.js';
import { scratch, writeFiles } from '../support/scratch.js';

/** Packs what is built, and installs it in a new project outside the checkout. */
export async function installTarball() {
  const project = scratch();
  const npm = (cwd: string, ...args: string[]) => execa('npm', args, { cwd });

  const packing = ['pack', '--ignore-scripts', '--silent', '--pack-destination', project];
  const { stdout } = await npm(packageFile(), ...packing);
  const tarball = join(project, stdout.split('\n').at(-1) ?? '');

  // With cih's own lockfile npm takes versions that are in its cache, and drops those not needed.
  copyFileSync(packageFile('package-lock.json'), join(project, 'package-lock.json'));
  writeFiles(project, { 'package.json': JSON.stringify({ type: 'module' }) });
  await npm(project, 'install', '--prefer-offline', '--no-audit', '--no-fund', tarball);

  return {
    project,
    installed: join(project, 'node_modules', 'cih-temporal'),
    command: join(project, 'node_modules', '.bin', 'cih'),
  };
}
